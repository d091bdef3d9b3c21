CREATE TABLE declared (f bloomfilter(uuid), list bloomfilter('double precision')[]);
INSERT INTO declared VALUES (bf_create(9), ARRAY[bf_create(9)]);
