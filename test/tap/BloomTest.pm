# What the TAP tests share.
package BloomTest;

use strict;
use warnings;

use Exporter 'import';
use PostgreSQL::Test::Cluster;
use Test::More;

our @EXPORT = qw(new_server new_standby query failure session crash disable_checksums lost_keys);

# PostgreSQL's modules send the reason for a death to a log file, and not to the test's output.
$SIG{__DIE__} = sub { diag("died: $_[0]") unless $^S // 1 };

# Takes a name, then lines for postgresql.conf.
sub new_server
{
	my ($name, @settings) = @_;
	my $server = PostgreSQL::Test::Cluster->new($name);

	$server->init(allows_streaming => 1, extra => [ '--no-locale', '--encoding=UTF8' ]);
	$server->append_conf('postgresql.conf', join "\n",
		'shared_buffers = 32MB', 'log_statement = none', 'max_connections = 20', 'autovacuum = off', @settings);
	$server->start;
	query($server, 'CREATE EXTENSION bloomfilter');
	return $server;
}

sub new_standby
{
	my ($primary) = @_;
	my $standby = PostgreSQL::Test::Cluster->new($primary->name . '_standby');

	# Or else the checkpoint that follows a crash can remove WAL that the standby has yet to receive.
	$primary->append_conf('postgresql.conf', 'wal_keep_size = 1GB');
	$primary->reload;
	$primary->backup('base');
	$standby->init_from_backup($primary, 'base', has_streaming => 1);
	$standby->start;
	return $standby;
}

sub query
{
	my ($server, $sql, $database) = @_;
	return $server->safe_psql($database // 'postgres', $sql);
}

# The messages of statements that are expected to fail.
sub failure
{
	my ($server, $sql, $database) = @_;
	my (undef, undef, $messages) = $server->psql($database // 'postgres', $sql);
	return $messages;
}

sub session
{
	my ($server) = @_;
	return $server->background_psql('postgres');
}

sub crash
{
	my ($server) = @_;
	$server->stop('immediate');
	$server->start;
	return;
}

# From PostgreSQL 18 they are on, and the server would find a damaged page before we do.
sub disable_checksums
{
	my ($server) = @_;
	return if query($server, 'SHOW data_checksums') eq 'off';
	$server->stop;
	PostgreSQL::Test::Utils::system_or_bail('pg_checksums', '--disable', '--no-sync', '--pgdata', $server->data_dir);
	$server->start;
	return;
}

# How many visible values of column k the index <table>_bf denies.
sub lost_keys
{
	my ($server, $table) = @_;
	return query($server, "SELECT count(*) FROM $table WHERE NOT bf_index_contains('${table}_bf', k)");
}

1;
