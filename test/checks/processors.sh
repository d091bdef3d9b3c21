#!/usr/bin/env bash
# The core on other processors, and under sanitizers.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_packages gcc libxxhash-dev qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-s390x-linux-gnu libc6-dev-s390x-cross
open_sandbox
for source in test/unit/*_test.c; do
	program=${source%.c}
	for machine in aarch64 s390x; do
		# xxHash is used as a header, so the host's copy serves.
		compile_with_core "$source" "$machine-linux-gnu-gcc" -static -idirafter /usr/include
		suite "${program##*/} on $machine" "qemu-$machine" "$program"
	done
	compile_with_core "$source" cc
	suite "${program##*/} on x86-64 without AVX2 or POPCNT" qemu-x86_64 -cpu core2duo "$program"
	compile_with_core "$source" cc -fsanitize=address,undefined -fno-sanitize-recover=all
	suite "${program##*/} under ASan and UBSan" "$program"
done
summarize
