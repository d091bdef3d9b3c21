# What the TAP tests of bloommap share.
package MapTest;

use strict;
use warnings;

use BloomTest;
use Exporter 'import';

our @EXPORT = qw(new_map_server relation_path stretch_table $SEGMENT);
our $SEGMENT = 65024;

# Its queries use an index wherever they can.
sub new_map_server
{
	my ($name, @settings) = @_;
	my $server = new_server($name, 'enable_seqscan = off', 'jit = off', 'max_parallel_workers_per_gather = 0', @settings);

	query($server, q{
		-- The plan of a query of one table, with "Heap Pages": how many of those its bitmap index scan read.
		CREATE FUNCTION analyzed(query text) RETURNS jsonb LANGUAGE plpgsql SET enable_indexscan = off AS $$
		DECLARE
			plan jsonb;
			relation regclass;
			before bigint;
		BEGIN
			EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
			ASSERT plan #>> '{0,Plan,Plans,0,Node Type}' = 'Bitmap Index Scan', 'no index was scanned for ' || query;
			relation := quote_ident(plan #>> '{0,Plan,Relation Name}');
			before := pg_stat_get_xact_blocks_fetched(relation);
			EXECUTE 'EXPLAIN (ANALYZE, TIMING off, BUFFERS, FORMAT JSON) ' || query INTO plan;
			RETURN plan #> '{0,Plan}' || jsonb_build_object('Heap Pages',
				pg_stat_get_xact_blocks_fetched(relation) - before - (plan #>> '{0,Plan,Exact Heap Blocks}')::int);
		END $$;

		-- The visible rows that a look-up of their column k misses.
		CREATE FUNCTION missed(relation regclass, share float8 DEFAULT 100) RETURNS bigint LANGUAGE plpgsql
		SET enable_tidscan = off AS $$
		DECLARE
			result bigint;
		BEGIN
			PERFORM analyzed(format('SELECT * FROM %s WHERE k = 1', relation));
			EXECUTE format('SELECT count(*) FROM %s a TABLESAMPLE BERNOULLI ($1) REPEATABLE (1)
							WHERE NOT EXISTS (SELECT FROM %1$s b WHERE b.k = a.k AND b.ctid = a.ctid OFFSET 0)', relation)
			INTO result USING share;
			RETURN result;
		END $$;
	});
	return $server;
}

sub relation_path
{
	my ($server, $relation) = @_;
	return $server->data_dir . '/' . query($server, "SELECT pg_relation_filepath('$relation')");
}

# Lengthens a table to this many pages with a hole in its files. A page of zeros is an empty page, and
# a new connection inserts into the last one. So a table of many segments takes no time and no disk.
sub stretch_table
{
	my ($path, $pages) = @_;
	my $file_pages = 131072;

	for (my $number = 0; $number * $file_pages < $pages; $number++)
	{
		my $name = $number ? "$path.$number" : $path;
		my $rest = $pages - $number * $file_pages;

		open my $file, '>>', $name or die "$name: $!";
		truncate $file, 8192 * ($rest < $file_pages ? $rest : $file_pages) or die "$name: $!";
		close $file;
	}
	return;
}

1;
