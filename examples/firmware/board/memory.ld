/* The board has 4 MB at each of these addresses. The sizes here are those of a common Cortex-M4. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 2M
  RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 256K
}

ENTRY(reset)
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
  .text : {
    LONG(stack_top)
    KEEP(*(.vectors))
    *(.text .text.*)
  } > FLASH

  .rodata : { *(.rodata .rodata.* .ARM.extab*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : { KEEP(*(.preinit_array .init_array .init_array.*)) } > FLASH

  .data : ALIGN(4) {
    data_start = .;
    *(.data .data.*)
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  .bss (NOLOAD) : {
    bss_start = .;
    *(.bss .bss.* COMMON)
    bss_end = .;
  } > RAM

  /* An arena need not be zeroed. On a chip with several memories, give this section the fastest. */
  .arena (NOLOAD) : { *(.arena) } > RAM

  free_start = ALIGN(8);
}

ASSERT(free_start + 4K <= stack_top, "less than 4 KB is left for the stack")
ASSERT(SIZEOF(.init_array) == 0, "the start-up code runs no static constructors")
