// Checks, reads and writes a value: docs/format.md.
import { concat, viewOf } from "./bytes.js";
import { InvalidFilterError } from "./errors.js";
import { murmur3, xxh3, xxh64 } from "./hashes.js";
import { KeyClass, type KeyType, MAX_FIELDS } from "./keys.js";
import {
  BlockedLayer,
  ClassicLayer,
  CountingLayer,
  type Layer,
  type LayerHeader,
  ParquetLayer,
} from "./layers.js";
import { StaticLayer } from "./static.js";

export interface Kind {
  name: string;
  Layer: new (header: LayerHeader) => Layer;
  hash: (key: Uint8Array) => Uint8Array;
  layers: [least: number, most: number];
  classes: KeyClass[];
}

export interface Value {
  kind: Kind;
  keyType: KeyType;
  capacity: number;
  fpr: number;
  folding: bigint;
  layers: Layer[];
}

const MAX_BYTES = 480 * 2 ** 20;
const HEADER_BYTES = 32;
const LAYER_HEADER_BYTES = 24;
const CHECKSUM_BYTES = 8;
const MAGIC = 0x4246;
const FIELD_CLASSES: KeyClass[] = Array.from({ length: KeyClass.Inet }, (_, i) => i + 1);

export const BLOCKED: Kind = {
  name: "blocked",
  Layer: BlockedLayer,
  hash: xxh3,
  layers: [1, 1],
  classes: [KeyClass.None, ...FIELD_CLASSES, KeyClass.Row],
};
export const CLASSIC: Kind = {
  ...BLOCKED,
  name: "classic",
  Layer: ClassicLayer,
  hash: murmur3,
  classes: [...BLOCKED.classes, KeyClass.Integer],
};
export const COUNTING: Kind = { ...BLOCKED, name: "counting", Layer: CountingLayer };
export const SHAPELESS: Kind = {
  ...BLOCKED,
  name: "shapeless",
  layers: [0, 0],
  classes: [KeyClass.None],
};
export const SCALABLE: Kind = { ...BLOCKED, name: "scalable", layers: [0, 32] };
export const STATIC: Kind = { ...BLOCKED, name: "static", Layer: StaticLayer };
export const PARQUET: Kind = {
  ...BLOCKED,
  name: "parquet",
  Layer: ParquetLayer,
  hash: xxh64,
  classes: [
    ...[KeyClass.None, KeyClass.ExactNumber, KeyClass.Text, KeyClass.Bytea, KeyClass.Uuid],
    ...[KeyClass.Integer, KeyClass.ParquetReal, KeyClass.ParquetDouble],
  ],
};
const KINDS = [SHAPELESS, BLOCKED, CLASSIC, COUNTING, SCALABLE, STATIC, PARQUET];

function dataBytes(layers: Layer[]): number {
  return layers.reduce((size, layer) => size + layer.size, 0);
}

/** The limit leaves room for the fields of the widest row. */
export function fits(layers: Layer[]): boolean {
  const headers = HEADER_BYTES + MAX_FIELDS + layers.length * LAYER_HEADER_BYTES;
  return headers + dataBytes(layers) + CHECKSUM_BYTES <= MAX_BYTES;
}

export function check(condition: boolean, problem: string): asserts condition {
  if (!condition) throw new InvalidFilterError(`invalid bloomfilter: ${problem}`);
}

function checksum(body: Uint8Array): Uint8Array {
  return xxh3(body).reverse();
}

function checkHeader({ kind, keyType, capacity, fpr, folding }: Value): void {
  const { keyClass, fields } = keyType;
  const stated = capacity > 0 && capacity < 2 ** 32 && fpr >= 1e-9 && fpr <= 0.5;
  const unstated = capacity === 0 && Object.is(fpr, 0);
  check(
    (stated && kind !== SHAPELESS) || (unstated && [SHAPELESS, CLASSIC, PARQUET].includes(kind)),
    "the capacity or the rate is out of range",
  );
  check(
    kind.classes.includes(keyClass) &&
      (keyClass === KeyClass.Row) === fields.length > 0 &&
      fields.every((field) => FIELD_CLASSES.includes(field)) &&
      [keyClass, ...fields].includes(KeyClass.CaseBlindText) === (folding !== 0n),
    "the key class is unknown, or does not suit the rest",
  );
}

function readLayer(value: Value, view: DataView): Layer {
  const { kind, keyType } = value;
  const layer = new kind.Layer({
    blocks: view.getUint32(0, true),
    shift: view.getUint8(4),
    hashes: view.getUint8(5),
    reserved: view.getUint16(6, true),
    set: Number(view.getBigUint64(8, true)),
    capacity: view.getUint32(16, true),
    keys: view.getUint32(20, true),
  });
  const { blocks, reserved, set, capacity, keys } = layer.header;
  check(blocks > 0 && reserved === 0 && layer.hasValidShape(), "a layer's shape is out of range");
  const countsFit =
    kind === STATIC
      ? keys === value.capacity
      : (kind === SCALABLE) === capacity > 0 && keys <= capacity && capacity <= layer.cells;
  check(
    countsFit && (set === 0 || keyType.keyClass !== KeyClass.None),
    "a layer's counts are out of range",
  );
  return layer;
}

function writeLayerHeader({ header }: Layer): Uint8Array {
  const view = new DataView(new ArrayBuffer(LAYER_HEADER_BYTES));
  view.setUint32(0, header.blocks, true);
  view.setUint8(4, header.shift);
  view.setUint8(5, header.hashes);
  view.setUint16(6, header.reserved, true);
  view.setBigUint64(8, BigInt(header.set), true);
  view.setUint32(16, header.capacity, true);
  view.setUint32(20, header.keys, true);
  return new Uint8Array(view.buffer);
}

export function read(bytes: Uint8Array): Value {
  const end = bytes.length - CHECKSUM_BYTES;
  check(end >= HEADER_BYTES, "it is shorter than a header");
  const view = viewOf(bytes);
  const [version, kindId, keyClass, fieldCount, layerCount, zero] = bytes.subarray(2, 8);
  check(view.getUint16(0) === MAGIC, 'it does not begin with "BF"');
  check(version === 1 && zero === 0, "the format version is unknown");
  check(
    checksum(bytes.subarray(0, end)).every((byte, i) => byte === bytes[end + i]),
    "the checksum does not match",
  );
  check(kindId < KINDS.length, "the kind is unknown");
  const kind = KINDS[kindId];
  const [least, most] = kind.layers;
  check(layerCount >= least && layerCount <= most, "the number of layers does not suit the kind");

  let at = HEADER_BYTES + fieldCount;
  check(at + layerCount * LAYER_HEADER_BYTES <= end, "it is shorter than its header");
  const value: Value = {
    kind,
    keyType: { keyClass, fields: [...bytes.subarray(HEADER_BYTES, at)] },
    capacity: Number(view.getBigUint64(8, true)),
    fpr: view.getFloat64(16, true),
    folding: view.getBigUint64(24, true),
    layers: [],
  };
  checkHeader(value);
  for (let i = 0; i < layerCount; i++, at += LAYER_HEADER_BYTES) {
    value.layers.push(readLayer(value, viewOf(bytes.subarray(at))));
  }
  check(at + dataBytes(value.layers) === end, "its length is not the header's");
  check(fits(value.layers), "it is larger than 480 MiB");

  for (const layer of value.layers) {
    // Not slice(), which on Node's Buffer would share the caller's memory.
    layer.data = new Uint8Array(bytes.subarray(at, (at += layer.size)));
    check(layer.hasValidData(), "a layer's data does not match its header");
  }
  return value;
}

export function write({
  kind,
  keyType,
  capacity,
  fpr,
  folding,
  layers,
}: Value): Uint8Array<ArrayBuffer> {
  const bytes = concat([
    new Uint8Array(HEADER_BYTES),
    Uint8Array.from(keyType.fields),
    ...layers.map(writeLayerHeader),
    ...layers.map((layer) => layer.data),
    new Uint8Array(CHECKSUM_BYTES),
  ]);
  const view = viewOf(bytes);
  view.setUint16(0, MAGIC);
  bytes.set([1, KINDS.indexOf(kind), keyType.keyClass, keyType.fields.length, layers.length], 2);
  view.setBigUint64(8, BigInt(capacity), true);
  view.setFloat64(16, fpr, true);
  view.setBigUint64(24, folding, true);
  bytes.set(checksum(bytes.subarray(0, -CHECKSUM_BYTES)), bytes.length - CHECKSUM_BYTES);
  return bytes;
}
