export const MAX_DATA_SIZE = 25_000_000;
export const MAX_STEPS = 50;
export const MAX_SPEC_SIZE = 100_000;
/** The size of a story before it is compressed into a link. */
export const MAX_LINKED_SIZE = 500_000;

export const TOO_MUCH_DATA = `The playground holds ${MAX_DATA_SIZE / 1e6} MB of data in all, and this would be more. Use a sample here, and Postgres for the whole.`;
