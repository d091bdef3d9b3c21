# shellcheck shell=bash
# The kinds against each other, and the kernels against other libraries.
need_packages libbloom-dev default-jdk-headless libguava-java
as_user cc -O2 -ftree-vectorize -Isrc -o kernels test/bench/kinds/kernels.c src/core/*.c -lm -lbloom
./kernels >kernels.csv
java -cp /usr/share/java/guava.jar test/bench/kinds/GuavaKernels.java >>kernels.csv
run keys
run kinds/kinds
