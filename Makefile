EXTENSION = bloomfilter
VERSION = 1.2.0
MODULE_big = bloomfilter
DATA = $(wildcard sql/install/*.sql)
OBJS = $(patsubst %.c,%.o,$(wildcard src/*.c src/*/*.c src/*/*/*.c))
EXTRA_CLEAN = $(OBJS:.o=.d)

REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --no-locale --load-extension=bloomfilter
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --inputdir=test/isolation --load-extension=bloomfilter

PG_CPPFLAGS = -Isrc '-DPGDLLEXPORT=__attribute__((visibility("default")))'
# Fused multiply-add would round sizes differently from one CPU to the next.
# The headers of older servers are not valid C23, which new compilers assume.
PG_CFLAGS = -std=gnu11 -fvisibility=hidden -ftree-vectorize -ffp-contract=off
SHLIB_LINK = -lm

# JIT inlining has nothing to gain here, and its bitcode would need clang.
override with_llvm = no

PG_CONFIG ?= pg_config

# These do their own set-up, so they must work before PostgreSQL is installed.
SCRIPTED = demo test test-all bench valgrind fuzz lint deb

ifneq ($(filter-out $(SCRIPTED) dist,$(or $(MAKECMDGOALS),all)),)
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's server headers are missing: install them, or set PG_CONFIG)
endif
include $(PGXS)
$(OBJS): override CFLAGS += -MMD -MP
-include $(OBJS:.o=.d)
endif

.PHONY: $(SCRIPTED) dist
$(SCRIPTED):
	@PG_CONFIG='$(PG_CONFIG)' bash test/scripts/$@.sh

dist:
	mkdir -p dist
	git archive --prefix=$(EXTENSION)-$(VERSION)/ --output=dist/$(EXTENSION)-$(VERSION).tar.gz HEAD
