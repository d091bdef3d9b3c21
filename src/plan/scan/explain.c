/*
 * explain.c
 *	  Expressions as EXPLAIN prints them for the server's own nodes.
 */
#include "plan/scan/scan.h"

#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

/* Follows show_expression() in the server's explain.c, which is static. */
static char *
Deparse(Node *expression, Plan *plan, List *ancestors, ExplainState *explain)
{
	/* A scan's columns can only be its table's. */
	bool with_table = explain->verbose || ((Scan *) plan)->scanrelid == 0;

	return deparse_expression(expression,
							  set_deparse_context_plan(explain->deparse_cxt, plan, ancestors),
							  with_table, false);
}

/* Gives "a" for one column, and "(a, b)" for several. */
char *
BfDeparseKey(List *columns, Plan *plan, List *ancestors, ExplainState *explain)
{
	char *text = Deparse((Node *) columns, plan, ancestors, explain);

	return list_length(columns) > 1 ? psprintf("(%s)", text) : text;
}

/* Prints nothing for an empty list. */
void
BfExplainConditions(const char *label, List *clauses, Plan *plan, List *ancestors,
					ExplainState *explain)
{
	if (clauses != NIL)
		ExplainPropertyText(label,
							Deparse((Node *) make_ands_explicit(clauses), plan, ancestors, explain),
							explain);
}
