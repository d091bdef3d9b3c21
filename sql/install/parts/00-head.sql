\echo Use "ALTER EXTENSION bloomfilter UPDATE" to load this file. \quit
