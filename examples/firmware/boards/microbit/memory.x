/* STORE is the part of the flash that holds a snapshot or a model. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 128K
    STORE : ORIGIN = 0x00020000, LENGTH = 128K
    RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}

store_start = ORIGIN(STORE);
store_end = ORIGIN(STORE) + LENGTH(STORE);
