#!/usr/bin/env bash
# The core on other processors, and under sanitizers.

# shellcheck source=test/scripts/suite.sh
. test/scripts/suite.sh

need_packages gcc libxxhash-dev qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-s390x-linux-gnu libc6-dev-s390x-cross
open_sandbox
for machine in aarch64 s390x; do
	# xxHash is used as a header, so the host's copy serves.
	compile_with_core test/unit/core_test.c "$machine-linux-gnu-gcc" -static -idirafter /usr/include
	suite "The core on $machine" "qemu-$machine" test/unit/core_test
done
compile_with_core test/unit/core_test.c cc
suite "The core on x86-64 without AVX2 or POPCNT" qemu-x86_64 -cpu core2duo test/unit/core_test
compile_with_core test/unit/core_test.c cc -fsanitize=address,undefined -fno-sanitize-recover=all
suite "The core under ASan and UBSan" test/unit/core_test
summarize
