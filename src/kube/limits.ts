/** A Secret's values together, decoded. Its keys do not count. */
export const MAX_SECRET_BYTES = 2 ** 20;

/** An object's annotations together, their names included. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;
