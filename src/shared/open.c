/*
 * open.c
 *	  How SQL functions open a shared filter.
 */
#include "shared/method.h"

#include "access/relation.h"
#include "miscadmin.h"
#include "utils/inval.h"
#include "utils/rls.h"

#include "catalog/catalog.h"

bool
BfIsSharedFilter(Relation relation)
{
	return BfIsMethod(relation->rd_rel->relam, BF_METHOD_SHARED);
}

/* Does what the executor would do before reading or writing a table. */
static void
CheckAccess(Relation relation, AclMode privilege)
{
	const char *name = RelationGetRelationName(relation);

	if (pg_class_aclcheck(RelationGetRelid(relation), GetUserId(), privilege) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for shared filter %s", name),
				errhint("Adding needs INSERT, asking SELECT, and rotating TRUNCATE."));

	/* It can have no policies, and row-level security without any denies all. */
	if (relation->rd_rel->relrowsecurity &&
		check_enable_rls(RelationGetRelid(relation), InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("cannot use shared filter \"%s\" under row-level security", name),
				errhint("It has no rows of keys to tell apart. Disable row-level security on it."));
	BfCheckReadable(relation);
	if (privilege != ACL_SELECT && !relation->rd_islocaltemp)
		PreventCommandIfReadOnly(privilege == ACL_INSERT ? "bf_shared_add()"
														 : "bf_shared_rotate()");
	if (privilege != ACL_SELECT)
		PreventCommandIfParallelMode("a change to a shared filter");
}

void
BfOpenShared(BfShared *filter, Oid id, AclMode privilege)
{
	/* A lock that we hold already would not bring in the news of a REVOKE. */
	AcceptInvalidationMessages();
	filter->relation =
		try_relation_open(id, privilege == ACL_SELECT ? AccessShareLock : RowExclusiveLock);
	if (filter->relation == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("shared filter with OID %u does not exist", id));
	if (!BfIsSharedFilter(filter->relation))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a shared filter", RelationGetRelationName(filter->relation)),
				errhint("Name one that bf_create_shared has made."));
	CheckAccess(filter->relation, privilege);
	BfGetOptions(filter->relation, &filter->options);
}

void
BfCloseShared(BfShared *filter)
{
	relation_close(filter->relation, NoLock);
}

void
BfWarnPublished(const char *name)
{
	ereport(WARNING, errmsg("shared filter \"%s\" is in a publication", name),
			errdetail("Adds are not replicated, so a subscriber's copy will refuse to answer."),
			errhint("Publish the other tables by name, or make the filter UNLOGGED."));
}
