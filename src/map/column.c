/*
 * column.c
 *	  How each column of an index is hashed.
 *
 * The metapage keeps a "shape" for each column: a digest of all that its keys depend on and
 * that can change while the index lives.  A mismatch would lose rows, so it is an error.
 */
#include "map/keys.h"

#include "access/hash.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* Not the hash of the number: then 1 in column 0 would be the same key as 0 in column 1. */
#define COLUMN_SALT UINT64CONST(0xd6e8feb86659fd93)

/*
 * Flipped in the shape of a column that files its NULLs.  The library of release 1.1, which
 * would leave them out, therefore refuses to insert into such an index.
 */
#define SHAPE_WITH_NULLS 0x40000000U

/* What a walk through the parts of a type has found. */
typedef struct Parts
{
	uint64 shape;
	bool unreliable;
} Parts;

BfMapColumnKind
BfMapKindOf(Oid family, Oid class_type)
{
	if (class_type == ANYARRAYOID)
		return BF_MAP_ARRAY;
	if (class_type == TEXTOID &&
		OidIsValid(get_opfamily_member(family, TEXTOID, TEXTOID, BF_MAP_LIKE)))
		return BF_MAP_TEXT;
	return class_type == JSONBOID ? BF_MAP_DOCUMENT : BF_MAP_SCALAR;
}

static bool
IsNondeterministic(Oid collation)
{
	return OidIsValid(collation) && !get_collation_isdeterministic(collation);
}

/*
 * Under a nondeterministic collation two of the server's hash functions give equal values
 * different hashes: hashnameextended() ignores the collation, and before 16
 * hashbpcharextended() includes the padding.  Returns the cast to text that avoids them, or NULL.
 */
static PGFunction
CastToHash(Oid type, Oid collation)
{
	if (!IsNondeterministic(collation))
		return NULL;
	type = getBaseType(type);
	if (type == NAMEOID)
		return name_text;
	return type == BPCHAROID ? rtrim1 : NULL;
}

static void WalkParts(Parts *parts, Oid type, Oid collation);

/* The server hashes a part of a value itself, so no cast of ours can be put in between. */
static void
VisitPart(Parts *parts, Oid type, Oid collation)
{
	parts->unreliable |= CastToHash(type, collation) != NULL;
	WalkParts(parts, type, collation);
}

/* A composite type can gain and lose attributes, and then its stored values hash differently. */
static void
WalkAttributes(Parts *parts, Oid type)
{
	TupleDesc row = lookup_rowtype_tupdesc(type, -1);

	for (int i = 0; i < row->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row, i);

		if (field->attisdropped)
			continue;
		parts->shape = BfMix64(parts->shape + i);
		VisitPart(parts, field->atttypid, field->attcollation);
	}
	ReleaseTupleDesc(row);
}

/* Visits the parts of a type at every depth, each with the collation that it is compared under. */
static void
WalkParts(Parts *parts, Oid type, Oid collation)
{
	/* A built-in type cannot change, and has no nondeterministic collation of its own. */
	if (type < FirstNormalObjectId && !IsNondeterministic(collation))
		return;
	check_stack_depth();
	type = getBaseType(type);
	switch (get_typtype(type))
	{
		case TYPTYPE_RANGE:
			VisitPart(parts, get_range_subtype(type), get_range_collation(type));
			break;
		case TYPTYPE_MULTIRANGE:
			VisitPart(parts, get_multirange_range(type), InvalidOid);
			break;
		case TYPTYPE_COMPOSITE:
			WalkAttributes(parts, type);
			break;
		default:
			if (OidIsValid(get_element_type(type)))
				VisitPart(parts, get_element_type(type), collation);
	}
}

/* Makes the column hash values of this type, for which a hash class names this function. */
static void
UseHash(BfMapColumn *column, Oid type, Oid function, Oid collation)
{
	column->cast = CastToHash(type, collation);
	BfInitEqualityHash(&column->hash, column->cast ? TEXTOID : type,
					   column->cast ? F_HASHTEXTEXTENDED : function, collation,
					   CurrentMemoryContext);
}

/* For a column of scalars or of arrays.  Returns false if the type has no hash function. */
static bool
SetUpHash(BfMapColumn *column, Oid stored_type, Oid collation)
{
	Oid type = column->class_type;
	TypeCacheEntry *entry;
	Parts parts = {0};
	Oid function;

	if (column->kind == BF_MAP_ARRAY)
		type = get_base_element_type(stored_type);
	else if (IsPolymorphicType(type) || type == RECORDOID)
		type = getBaseType(stored_type);

	/* Asked for the operator too, the cache gives only functions that agree with it. */
	entry = lookup_type_cache(type, TYPECACHE_EQ_OPR | TYPECACHE_HASH_OPFAMILY |
										TYPECACHE_HASH_PROC | TYPECACHE_HASH_EXTENDED_PROC);
	function = OidIsValid(entry->hash_extended_proc) ? entry->hash_extended_proc : entry->hash_proc;
	if (!OidIsValid(function))
		return false;
	column->hash_family = entry->hash_opf;
	UseHash(column, type, function, collation);
	WalkParts(&parts, type, collation);
	column->unreliable = parts.unreliable;

	/* An update of an extension can give its type the extended function that it lacked. */
	column->shape = (uint32) parts.shape + column->hash.function.fn_nargs;
	return true;
}

/* Leaves SHAPE_WITH_NULLS out of the shape.  Returns false if the column can have no keys. */
static bool
SetUpColumn(BfMapColumn *column, Relation index, int number)
{
	Oid collation = index->rd_indcollation[number];

	*column =
		(BfMapColumn){.kind = BfMapKindOf(index->rd_opfamily[number], index->rd_opcintype[number]),
					  .salt = COLUMN_SALT * (number + 1),
					  .class_type = index->rd_opcintype[number]};
	if (column->kind == BF_MAP_DOCUMENT)
		return true;
	if (column->kind != BF_MAP_TEXT)
		return SetUpHash(column, TupleDescAttr(RelationGetDescr(index), number)->atttypid,
						 collation);

	if (IsNondeterministic(collation))
		return false;
	column->folding = BfMapFoldingOf(collation);
	column->shape = column->folding->fingerprint;
	return column->folding->context_free;
}

bool
BfMapInitColumn(BfMapColumn *column, Relation index, int number, bool files_nulls)
{
	bool has_keys = SetUpColumn(column, index, number);

	column->files_nulls = files_nulls;
	if (files_nulls)
		column->shape ^= SHAPE_WITH_NULLS;
	return has_keys && !column->unreliable;
}

bool
BfMapOpenColumn(BfMapColumn *column, Relation index, int number, const BfDirectory *directory,
				int elevel)
{
	if (SetUpColumn(column, index, number))
	{
		column->files_nulls =
			BfMapSettingsOf(directory)->shapes[number] == (column->shape ^ SHAPE_WITH_NULLS);
		if (column->files_nulls || BfMapSettingsOf(directory)->shapes[number] == column->shape)
			return true;
	}
	BfReportDamage(index, elevel,
				   psprintf(column->kind == BF_MAP_TEXT
								? "The collation of its column %d folds letter case differently "
								  "than when it was built."
								: "The type of its column %d has changed since it was built.",
							number + 1));
	return false;
}

bool
BfMapSwitchType(BfMapColumn *column, Oid type)
{
	BfEqualityHash own = column->hash;
	Oid function =
		get_opfamily_proc(column->hash_family, type, type,
						  own.function.fn_nargs == 1 ? HASHSTANDARD_PROC : HASHEXTENDED_PROC);

	if (!OidIsValid(function))
		return false;
	UseHash(column, type, function, own.collation);
	if (own.way == BF_HASH_BY_FUNCTION)
		column->hash.way = BF_HASH_BY_FUNCTION;
	return BfEqualityHashesAgree(&own, &column->hash);
}
