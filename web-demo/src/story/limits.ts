export const MAX_DATA_SIZE = 25_000_000;
export const MAX_ROWS = 200_000;
export const MAX_COLUMNS = 200;
export const MAX_STEPS = 50;
export const MAX_SPEC_SIZE = 100_000;
/** The size of a workbook's XML, unzipped. */
export const MAX_WORKBOOK_SIZE = 200_000_000;
/** The size of a story before it is compressed into a link. */
export const MAX_LINKED_SIZE = 500_000;

/** Add a load starts from the last one's rows, unless they are too many to edit by hand. */
export const MAX_COPIED_SIZE = 100_000;

export const TOO_MUCH_DATA = `The playground holds ${MAX_DATA_SIZE / 1e6} MB of data in all, and this would be more. Use a sample here, and Postgres for the whole.`;
