/*
 * validate.c
 *	  Checks operator classes, and the definition of a new index.
 *
 * A class lists only operators.  Keys are hashed as the type's default hash operator
 * class says, so an equality that is not of that class's family would lose rows.
 */
#include "map/map.h"

#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "map/keys.h"

/* The functions whose meaning condition.c knows. */
static const Oid known_functions[][BF_MAP_STRATEGIES + 1] = {
	[BF_MAP_ARRAY] = {[BF_MAP_EQUAL] = F_ARRAY_EQ,
					  [BF_MAP_CONTAINS] = F_ARRAYCONTAINS,
					  [BF_MAP_OVERLAPS] = F_ARRAYOVERLAP,
					  [BF_MAP_CONTAINED] = F_ARRAYCONTAINED},
	[BF_MAP_DOCUMENT] = {[BF_MAP_EQUAL] = F_JSONB_EQ,
						 [BF_MAP_CONTAINS] = F_JSONB_CONTAINS,
						 [BF_MAP_EXISTS] = F_JSONB_EXISTS,
						 [BF_MAP_EXISTS_ANY] = F_JSONB_EXISTS_ANY,
						 [BF_MAP_EXISTS_ALL] = F_JSONB_EXISTS_ALL},
	[BF_MAP_TEXT] = {[BF_MAP_EQUAL] = F_TEXTEQ,
					 [BF_MAP_LIKE] = F_TEXTLIKE,
					 [BF_MAP_ILIKE] = F_TEXTICLIKE,
					 [BF_MAP_PREFIX] = F_STARTS_WITH},
};

/* Whether an operator means what its strategy number says. */
static bool
IsSound(const FormData_pg_amop *member)
{
	BfMapColumnKind kind = BfMapKindOf(member->amopfamily, member->amoplefttype);

	if (member->amoppurpose != AMOP_SEARCH || member->amopstrategy > BF_MAP_STRATEGIES)
		return false;
	if (kind != BF_MAP_SCALAR)
		return get_opcode(member->amopopr) == known_functions[kind][member->amopstrategy];
	return member->amopstrategy == BF_MAP_EQUAL &&
		   op_in_opfamily(
			   member->amopopr,
			   lookup_type_cache(member->amoplefttype, TYPECACHE_HASH_OPFAMILY)->hash_opf);
}

/* What is wrong with a family as a class for this type uses it, or NULL. */
static const char *
FindFault(Oid family, Oid type)
{
	CatCList *members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(family));
	const char *fault = NULL;

	if (!OidIsValid(get_opfamily_member(family, type, type, BF_MAP_EQUAL)))
		fault = psprintf("It has no operator 1 for type %s.", format_type_be(type));
	for (int i = 0; i < members->n_members; i++)
	{
		Form_pg_amop member = (Form_pg_amop) GETSTRUCT(&members->members[i]->tuple);

		if (!IsSound(member))
			fault = psprintf("Operator %s cannot have strategy number %d.",
							 format_operator(member->amopopr), member->amopstrategy);
	}
	ReleaseSysCacheList(members);
	return fault;
}

static int
HintAtSoundClass(void)
{
	return errhint("List only the equality of the type's default hash operator class, as "
				   "OPERATOR 1.");
}

/* For amvalidate(), which reports and does not fail. */
bool
BfMapValidate(Oid class_id)
{
	HeapTuple tuple = SearchSysCache1(CLAOID, ObjectIdGetDatum(class_id));
	Form_pg_opclass class;
	const char *fault;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for operator class %u", class_id);
	class = (Form_pg_opclass) GETSTRUCT(tuple);
	fault = FindFault(class->opcfamily, class->opcintype);
	if (fault)
		ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("bloommap operator class \"%s\" is not valid", NameStr(class->opcname)),
				errdetail_internal("%s", fault), HintAtSoundClass());
	ReleaseSysCache(tuple);
	return fault == NULL;
}

/* Raises the error for a column that BfMapInitColumn() has refused. */
static void
RefuseColumn(Relation index, int number, const BfMapColumn *column)
{
	if (column->kind == BF_MAP_TEXT)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("operator class text_like_ops does not support collation \"%s\"",
					   get_collation_name(index->rd_indcollation[number])),
				column->folding == NULL
					? errdetail("The collation is nondeterministic.")
					: errdetail("In this encoding, the lower case of some letters depends on "
								"their neighbours."),
				errhint("Use another collation, such as \"C\", in the index and in the queries."));
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
			errmsg("a bloommap index cannot hash type %s",
				   format_type_be(TupleDescAttr(RelationGetDescr(index), number)->atttypid)),
			errdetail("Each of its parts needs a default hash operator class. A part of type name "
					  "or character also needs a deterministic collation."),
			errhint("Index its parts, or a cast to text."));
}

void
BfMapCheckDefinition(Relation index)
{
	/* check_exclusion_constraint() must find rows that are not committed yet, as no scan does. */
	if (index->rd_index->indisexclusion)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("access method \"bloommap\" does not support exclusion constraints"),
				errhint("Use a unique constraint, or an exclusion constraint with a hash index."));

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		const char *fault = FindFault(index->rd_opfamily[i], index->rd_opcintype[i]);
		BfMapColumn column;

		if (fault)
			ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
					errmsg("the operator class of column %d of index \"%s\" is not valid", i + 1,
						   RelationGetRelationName(index)),
					errdetail_internal("%s", fault), HintAtSoundClass());
		if (!BfMapInitColumn(&column, index, i, true))
			RefuseColumn(index, i, &column);
	}
}

/* A pattern has several keys, which must all be on a page.  So each can have a looser rate. */
double
BfMapDefaultRate(Relation index)
{
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
		if (BfMapKindOf(index->rd_opfamily[i], index->rd_opcintype[i]) != BF_MAP_TEXT)
			return BF_MAP_DEFAULT_FPR;
	return BF_MAP_TEXT_FPR;
}

/* For a type without a class, such as citext, the server takes that of one it is coercible to. */
void
BfMapWarnOfBorrowedClasses(Relation index)
{
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		Oid type = getBaseType(TupleDescAttr(RelationGetDescr(index), i)->atttypid);
		Oid equality = lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr;

		if (type != index->rd_opcintype[i] && OidIsValid(equality) &&
			!op_in_opfamily(equality, index->rd_opfamily[i]))
			ereport(WARNING,
					errmsg("index \"%s\" cannot serve the equality of type %s",
						   RelationGetRelationName(index), format_type_be_qualified(type)),
					errdetail("It compares its column %d as %s.", i + 1,
							  format_type_be(index->rd_opcintype[i])),
					errhint("Have a superuser give the type a default bloommap operator class with "
							"OPERATOR 1 =, and create the index again."));
	}
}
