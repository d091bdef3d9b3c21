# shellcheck shell=bash
# The kinds against each other, and the kernels against other libraries.
need_packages libbloom-dev default-jdk-headless libguava-java
as_user cc -O2 -ftree-vectorize -Isrc -o kernels test/bench/kinds/kernels.c src/core/*.c -lm -lbloom -ldl
# The extension asks for huge pages for a large filter. This does so for every library alike.
GLIBC_TUNABLES=glibc.malloc.hugetlb=1 ./kernels 1000000 21 >kernels.csv
if [ -n "${BENCH_PEER_FILTER:-}" ]; then
	GLIBC_TUNABLES=glibc.malloc.hugetlb=1 ./kernels 50000000 3 >>kernels.csv
else
	echo "Skipping the rows against another split-block filter, as BENCH_PEER_FILTER is not set."
fi
java -cp /usr/share/java/guava.jar test/bench/kinds/GuavaKernels.java >>kernels.csv
run kinds/kinds
