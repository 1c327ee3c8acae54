/* Puts all __shared__ arrays between two symbols, after a red zone for the first of them.
   Dynamic shared memory lies apart, in device_memory.cpp. */
SECTIONS {
  .heddle.shared : ALIGN(256) {
    heddle_shared_red_zone = .;
    LONG(0)
    . += 252;
    heddle_shared_begin = .;
    *(.heddle.shared)
    *(.bss._Z*B13heddle_shared*)
    . = ALIGN(8);
    heddle_shared_end = .;
  }
} INSERT AFTER .data;
