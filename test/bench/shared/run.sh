# shellcheck shell=bash disable=SC2016,SC2154 # $1 is SQL's, and bench.sh sets the variables
# Shared filters against a table, and against RedisBloom if REDISBLOOM_MODULE names its module.
need_packages libpq-dev
cc -O2 -pthread -I"$("$PG_CONFIG" --includedir)" -L"$("$PG_CONFIG" --libdir)" -o client test/bench/shared/client.c -lpq
next_key=10000000

# Takes area, work, baseline, goal, "connections calls keys_a_call", our statement, then the rival's
# arguments for the client. Both sides get the same keys: new ones, or those from $first_key on.
client_duel() {
	local ours=() theirs=() size
	read -r -a size <<<"$5"
	for _ in $(seq 15); do
		ours+=("$(./client "${size[@]}" "${first_key:-$next_key}" "$6")")
		theirs+=("$(./client "${size[@]}" "${first_key:-$next_key}" "${@:7}")")
		next_key=$((next_key + size[0] * (size[1] + 1) * size[2]))
	done
	local IFS=,
	sql -c "SET bench.area = '$1'" -c "CALL record_median('$2', '$3', '$4', 'µs', '{${ours[*]}}', '{${theirs[*]}}')"
}

redis() {
	redis-cli -s "$socket" "$@"
}

against_redis() {
	local socket=$sandbox/redis.socket server
	command -v redis-server >/dev/null || need_conda redis redis-server
	local PATH=$PATH:$sandbox/redis/bin
	timeout --foreground 600 redis-server --port 0 --unixsocket "$socket" --dir "$sandbox" --save '' --appendonly yes \
		--auto-aof-rewrite-percentage 0 --loadmodule "$REDISBLOOM_MODULE" >redis.log &
	server=$!
	until redis PING >/dev/null 2>&1; do
		kill -0 $server || die "$(cat redis.log)"
		sleep 0.1
	done
	redis-server --version | sed -E 's/.* v=([^ ]*).*/The Redis server is version \1./' >redis_version.md

	redis BF.RESERVE seen 0.01 2000000 >/dev/null
	./client 1 999 1000 0 BF.MADD "$socket" >/dev/null
	sql -c 'DROP TABLE seen, urls' -c "CALL fill('seen', 2000000, 0.01)" -c CHECKPOINT >/dev/null
	first_key=950000 client_duel redis 'probe, batches of 1,000, half present' '`BF.MEXISTS`' 'at least 0.75' '1 99 1000' \
		"SELECT bf_shared_contains_many('seen', \$1::text[])" BF.MEXISTS "$socket"
	client_duel redis 'probe, 1 client' '`BF.EXISTS`' 'at least 0.5' '1 2000 1' \
		"SELECT bf_shared_contains('seen', \$1)" BF.EXISTS "$socket"

	redis CONFIG SET appendfsync always >/dev/null
	client_duel redis 'durable add, 1 client' '`BF.ADD`' 'at least 1' '1 400 1' "$add" BF.ADD "$socket"
	client_duel redis 'durable add, 4 clients' '`BF.ADD`' 'at least 1' '4 200 1' "$add" BF.ADD "$socket"
	client_duel redis 'durable add, batches of 1,000' '`BF.MADD`' 'at least 0.5' '1 25 1000' "$add_many" BF.MADD "$socket"

	redis CONFIG SET appendfsync everysec >/dev/null
	local -x PGOPTIONS='-c synchronous_commit=off'
	client_duel redis 'add, not waiting for the disk, 1 client' '`BF.ADD`' 'at least 0.5' '1 2000 1' "$add" BF.ADD "$socket"
	client_duel redis 'the same in batches of 1,000' '`BF.MADD`' 'at least 0.5' '1 25 1000' "$add_many" BF.MADD "$socket"

	redis BF.RESERVE at_capacity 0.01 1000000 >/dev/null
	sql -c "SET bench.area = 'redis'" -c "CALL record('size for a key, at a capacity of a million', '\`BF.INFO\`', 'at most 1', 'bytes',
		pg_relation_size('at_capacity') / 1e6, $(redis BF.INFO at_capacity SIZE) / 1e6)"
	kill $server
	wait $server || true
}

add="SELECT bf_shared_add('seen', \$1)"
add_many="SELECT bf_shared_add_many('seen', \$1::text[])"
insert='INSERT INTO urls VALUES ($1) ON CONFLICT DO NOTHING RETURNING true'

run shared/table
client_duel table 'durable add, 1 client' 'the table' 'at least 1' '1 400 1' "$add" "$insert"
client_duel table 'durable add, 4 clients' 'the table' 'at least 1' '4 200 1' "$add" "$insert"

# The session keeps its snapshot until its input is closed.
exec {holder}> >(sql -At >holder.log)
echo 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1;' >&"$holder"
until [ -s holder.log ]; do sleep 0.1; done
run shared/held
exec {holder}>&-

run shared/large
if [ -n "${REDISBLOOM_MODULE:-}" ]; then
	against_redis
else
	echo "Skipping the rows against RedisBloom, and leaving them as they are: REDISBLOOM_MODULE does not name its module."
fi
