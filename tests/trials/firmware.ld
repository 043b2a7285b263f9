MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(main)
__cxa_pure_virtual = 0;
SECTIONS {
  .text : { *(.text*) } >FLASH
  .rodata : { *(.rodata* .srodata*) } >FLASH
  .ARM.exidx : { *(.ARM.exidx*) } >FLASH
  .eh_frame : { *(.eh_frame) } >FLASH
  .data : { *(.data* .sdata*) } >RAM AT>FLASH
  .bss : { *(.bss* .sbss* COMMON) end = .; } >RAM
}
