#!/usr/bin/env bash
# make fuzz: each parser under libFuzzer, ASan and UBSan, for ten minutes each or FUZZ_LIMIT.

# shellcheck source=test/scripts/sandbox.sh
. test/scripts/sandbox.sh

# Writes each line of hex to a file of its own in the given directory.
write_corpus() {
	mkdir "$1"
	perl -ne 'chomp; open my $file, ">:raw", "'"$1"'/$." or die; print $file pack "H*", $_'
}

need_packages clang libxxhash-dev
need_packages "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
open_sandbox
tail -n +2 test/data/golden.tsv | cut -f2 | write_corpus format
for parser in guava parquet; do
	for file in "test/data/$parser"/*.hex; do
		tr -d '\n' <"$file"
		echo
	done | write_corpus $parser
done
gzip -dc test/data/shared_row{,s_2}.gz | cut -f2 | tr -d '\\x' | write_corpus row

for parser in format guava parquet row; do
	clang -g -O1 -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all -Isrc \
		-o fuzzer "test/fuzz/${parser}_fuzzer.c" src/core/*.c src/shared/{layout,row}.c -lm
	./fuzzer -seed=1 -timeout=10 -artifact_prefix="$checkout/" "${FUZZ_LIMIT:--max_total_time=600}" $parser 2>log ||
		die "$(tail -n 40 log)"
	echo "$parser: $(tail -n 1 log)"
done
