interface ArrayClass<View> {
  new (buffer: SharedArrayBuffer): View;
  BYTES_PER_ELEMENT: number;
}

/** Zeroes in shared memory, which a task gets without a copy. */
export function sharedArray<View>(type: ArrayClass<View>, length: number): View {
  return new type(new SharedArrayBuffer(length * type.BYTES_PER_ELEMENT));
}

export function sharedCopy<View extends Pick<Float64Array, "set">>(type: ArrayClass<View>, values: number[]): View {
  const array = sharedArray(type, values.length);
  array.set(values);
  return array;
}
