"""Sizes past which input is refused. ``docs/inputs.md`` states them for users."""

#: Characters in one line. A dense ARFF row of 500,000 features fits.
MAX_LINE_LENGTH = 10_000_000
#: Lines in one file.
MAX_LINES = 100_000_000
#: Decompressed size of a file that is read as a stream. All of Swiss-Prot's flat file is under half of this.
MAX_STREAM_BYTES = 8 * 2**30
#: Decompressed size of a file that is held in memory.
MAX_WHOLE_BYTES = 512 * 2**20
#: Proteins, or rows of an ARFF file. All of Swiss-Prot is under 600,000.
MAX_ROWS = 1_000_000
#: Locations, or labels of an ARFF file.
MAX_LABELS = 1_000
#: Numbers in a dense table, rows times columns.
MAX_CELLS = 250_000_000
#: Decompressed size of a model file.
MAX_MODEL_BYTES = 4 * 2**30
