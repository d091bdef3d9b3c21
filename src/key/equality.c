/*
 * equality.c
 *	  A 64-bit hash of any type that has a hash operator class, the same for equal values.
 *
 * Unlike the encoder's hash it is not portable, so it is never used for a filter value.
 * But a bloommap stores it, so no result here may ever change.
 *
 * The server's hashint8() folds its argument to 32 bits first, so two numbers packed into
 * a bigint collide by the thousand.  Hence we hash such types ourselves, and the commonest
 * strings too because that is faster.
 */
#include "key/key.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/uuid.h"

#include "core/hash.h"

/* Can we hash the type ourselves?  Only where equal values have equal bytes. */
static BfHashWay
WayOf(Oid type, Oid function, Oid collation)
{
	/* A class with a function of its own has an equality of its own. */
	if (function >= FirstGenbkiObjectId)
		return BF_HASH_BY_FUNCTION;

	switch (type)
	{
		case INT2OID:
			return BF_HASH_INT2;
		case INT4OID:
			return BF_HASH_INT4;
		case INT8OID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
		case PG_LSNOID:
		case XID8OID:
			return BF_HASH_INT8;
		case DATEOID:
			return BF_HASH_INT4;
		case UUIDOID:
			return BF_HASH_UUID;
		case BYTEAOID:
			return BF_HASH_VARLENA;
		default:
			break;
	}

	/* By function, not by type: a varchar can be compared as char(n), which ignores padding. */
	if (!OidIsValid(collation) || !get_collation_isdeterministic(collation))
		return BF_HASH_BY_FUNCTION;
	if (function == F_HASHTEXT || function == F_HASHTEXTEXTENDED)
		return BF_HASH_VARLENA;
	if (function == F_HASHNAME || function == F_HASHNAMEEXTENDED)
		return BF_HASH_NAME;
	return BF_HASH_BY_FUNCTION;
}

/* "function" is the type's standard or extended hash function, from an operator class. */
void
BfInitEqualityHash(BfEqualityHash *hash, Oid type, Oid function, Oid collation, MemoryContext home)
{
	hash->way = WayOf(getBaseType(type), function, collation);
	hash->collation = collation;
	fmgr_info_cxt(function, &hash->function, home);
}

/* The ways that give equal values of different types the same hash have one family. */
static BfHashWay
FamilyOf(BfHashWay way)
{
	if (way == BF_HASH_INT2 || way == BF_HASH_INT4)
		return BF_HASH_INT8;
	return way == BF_HASH_NAME ? BF_HASH_VARLENA : way;
}

/*
 * For the two sides of a cross-type equality.  An extension can add a type of its own to a
 * built-in family, and then the sides agree only if both call their functions.
 */
bool
BfEqualityHashesAgree(const BfEqualityHash *a, const BfEqualityHash *b)
{
	return FamilyOf(a->way) == FamilyOf(b->way);
}

static uint64
HashBytes(const void *bytes, size_t length)
{
	return BfHashXxh3(bytes, length).first;
}

/* An extended hash function has a second argument, its seed. */
static uint64
HashByFunction(BfEqualityHash *hash, Datum value)
{
	if (hash->function.fn_nargs == 1)
		return DatumGetUInt32(FunctionCall1Coll(&hash->function, hash->collation, value));
	return DatumGetUInt64(
		FunctionCall2Coll(&hash->function, hash->collation, value, UInt64GetDatum(0)));
}

/* The cases that BfHashForEquality() does not handle inline. */
uint64
BfHashOtherForEquality(BfEqualityHash *hash, Datum value)
{
	const struct varlena *contents;

	switch (hash->way)
	{
		case BF_HASH_INT2:
			return BfMix64(DatumGetInt16(value));
		case BF_HASH_VARLENA:
			contents = (const struct varlena *) DatumGetPointer(value);
			if (unlikely(VARATT_IS_EXTERNAL(contents) || VARATT_IS_COMPRESSED(contents)))
				contents = PG_DETOAST_DATUM_PACKED(value);
			return HashBytes(VARDATA_ANY(contents), VARSIZE_ANY_EXHDR(contents));
		case BF_HASH_NAME:
			return HashBytes(DatumGetCString(value), strlen(DatumGetCString(value)));
		case BF_HASH_UUID:
			return HashBytes(DatumGetUUIDP(value)->data, UUID_LEN);
		default:
			Assert(hash->way == BF_HASH_BY_FUNCTION);
			return BfMix64(HashByFunction(hash, value));
	}
}
