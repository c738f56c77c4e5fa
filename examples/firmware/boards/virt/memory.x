/* This machine starts from RAM, so some of that stands in for flash. */
MEMORY {
    FLASH : ORIGIN = 0x80000000, LENGTH = 1M
    STORE : ORIGIN = 0x80100000, LENGTH = 3M
    RAM   : ORIGIN = 0x80400000, LENGTH = 4M
}

store_start = ORIGIN(STORE);
store_end = ORIGIN(STORE) + LENGTH(STORE);
