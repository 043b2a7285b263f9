#include "read/map/map_samples.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "read/map/linker_map.h"

namespace sizediff::test {
namespace {

constexpr std::string_view kGnu =
    R"map(Archive member included to satisfy reference by file (symbol)

C:/Program Files (x86)/gcc/bin/../lib\libc.a(puts.o)
                              ./app/main.o (puts)
libk.a(add.o)                 ./app/main.o (ops::add(int, int))

Discarded input sections

 .text.unused   0x00000000       0x1c ./app/main.o
 .rodata.a_long_unused_name
                0x00000000        0x4 ./app/main.o
 .debug_info    0x00000000      0x100 ./app/main.o

Memory Configuration

Name             Origin             Length             Attributes
FLASH            0x08000000         0x00000400         xr
RAM              0x20000000         0x00000800         xrw
*default*        0x00000000         0xffffffff

Linker script and memory map

LOAD ./app/main.o
                0x20000800                        _estack = (ORIGIN (RAM) + LENGTH (RAM))

.text           0x08000000       0x80
 *(.text*)
 .text.unlikely.main
                0x08000000        0x6 ./app/main.o
 *fill*         0x08000006        0x2 
 .text.main     0x08000008       0x18 ./app/main.o
                0x08000008                main
 .text.helper   0x08000020       0x10 ./app/main.o
 .text._ZN3ops3addEii
                0x08000030       0x20 libk.a(add.o)
                0x08000030                ops::add(int, int)
 .text          0x08000050       0x30 c:/Program Files (x86)/gcc/bin/../lib\libc.a(puts.o)
                0x08000050                puts
                [!provide]                        PROVIDE (etext = .)

.rodata         0x08000080      0x334
 .rodata.main.str1.1
                0x08000080      0x31e ./app/main.o
                                  0x6 (size before relaxing)
 .rodata.str1.1
                0x0800039e       0x18 libk.a(add.o)
 *fill*         0x0800039e        0x2 
 .rodata._ZN3ops3addEii
                0x080003a0       0x10 libk.a(add.o)
                0x080003b0        0x4 LONG 0x2a

.data           0x20000000        0x8 load address 0x080003b4
 .data.count    0x20000000        0x8 ./app/main.o
                0x20000000                count

.bss            0x20000008       0x40 load address 0x080003bc
 COMMON         0x20000008       0x40 ./app/main.o
                0x20000008                buffer

._user_heap_stack
                0x20000048      0x200 load address 0x080003bc
                0x20000248                        . = (. + 0x200)
 *fill*         0x20000048      0x200 
OUTPUT(app.elf elf32-littlearm)

.debug_info     0x00000000      0x300
 .debug_info    0x00000000      0x300 ./app/main.o

Cross Reference Table

Symbol                                            File
main                                              ./app/main.o
)map";

constexpr std::string_view kAvr = R"map(Memory Configuration

Name             Origin             Length             Attributes
text             0x00000000         0x00008000         xr
data             0x00800100         0x00000800         rw !x
*default*        0x00000000         0xffffffff

Linker script and memory map

Address of section .data set to 0x800100

.text           0x00000000       0x90
 .vectors       0x00000000       0x68 crt.o
 .text.main     0x00000068       0x28 main.o

.data           0x00800100        0x6 load address 0x00000090
 .rodata.str1.1
                0x00800100        0x6 main.o

.bss            0x00800106        0xa
 .bss           0x00800106        0xa main.o
OUTPUT(app.elf elf32-avr)

.note.gnu.avr.deviceinfo
                0x00000000       0x40
 .note.gnu.avr.deviceinfo
                0x00000000       0x40 crt.o
)map";

constexpr std::string_view kGold = R"map(Archive member included because of file (symbol)

libk.a(add.o)                 main.o (add)

Memory map

 ** file header
                0x0000000000400000       0x40

.interp         0x0000000000400238       0x1c
 ** fill        0x0000000000400238       0x1c

.text           0x0000000000400260       0x30
 .text.main     0x0000000000400260        0xb main.o
                0x0000000000400260                main
 ** fill        0x000000000040026b        0x5
 .text          0x0000000000400270       0x20 libk.a(add.o)

.bss            0x0000000000402000       0x14
 ** common      0x0000000000402000       0x14

.shstrtab       0x0000000000000000       0x30
 ** string table
                0x0000000000000000       0x30
)map";

constexpr std::string_view kOldLld = R"map(Address  Size     Align Out     In      Symbol
00011000 0000002e     4 .text
00011000 0000000e     4         main.o:(.text.main)
00011000 00000000     0                 $t.0
00011001 0000000e     0                 main
00011010 0000001e     4         lib (2)/libk.a(add.o):(.text)
00011011 00000010     0                 ops::add(int, int)
00011030 00000008     4 .ARM.exidx
00011030 00000008     4         <internal>:(.ARM.exidx)
00012000 00000100     4 .bss
00012000 00000100     4         main.o:(.bss.buffer)
00000000 00000030     1 .shstrtab
00000000 00000030     1         <internal>:(.shstrtab)
)map";

constexpr std::string_view kMold = R"map(               VMA       Size Align Out     In      Symbol
          0x200000         64     8 EHDR
          0x200100         40     1 .rodata.str
          0x201000        100    16 .text
          0x201000        100    16         main.o:(.text.main)
          0x201000          0     0                 main
          0x202000        488     1 .relro_padding
                 0         50     1 .shstrtab
)map";

constexpr std::string_view kArmlink =
    R"map(Component: Arm Compiler for Embedded 6.19 Tool: armlink [5e73cb00]

Removing Unused input sections from the image.

    Removing puts.o(.text.unused), (12 bytes).

Image Symbol Table

    Local Symbols

    Symbol Name                              Value     Ov Type        Size  Object(Section)

    [Anonymous Symbol]                       0x08000000   Section        0  add.o(.text._ZN3ops3addEii)

    Global Symbols

    ops::add(int, int)                       0x08000001   Thumb Code    30  add.o(.text._ZN3ops3addEii)
    puts                                     0x08000021   Thumb Code    16  puts.o(.text)
    model                                    0x90000000   Data         512  model.o(.rodata.model)

==============================================================================

Memory Map of the image

  Image Entry point : 0x08000001

  Load Region LR_FLASH (Base: 0x08000000, Size: 0x00000070, Max: 0x00001000, ABSOLUTE, COMPRESSED[0x0000003c])

    Execution Region ER_FLASH (Exec base: 0x08000000, Load base: 0x08000000, Size: 0x00000030, Max: 0x00001000, ABSOLUTE)

    Exec Addr    Load Addr    Size         Type   Attr      Idx    E Section Name        Object

    0x08000000   0x08000000   0x0000001e   Code   RO            3  * .text._ZN3ops3addEii  add.o
    0x0800001e   0x0800001e   0x00000002   PAD
    0x08000020   0x08000020   0x00000010   Code   RO            9    .text               c_w.l(puts.o)

    Execution Region RW_RAM (Exec base: 0x20000000, Load base: 0x08000030, Size: 0x00000140, Max: 0x00000800, ABSOLUTE, COMPRESSED[0x0000000c])

    0x20000000   COMPRESSED   0x00000040   Data   RW            4    .data.table         main.o
    0x20000040        -       0x00000100   Zero   RW            5    .bss.buffer         main.o

  Load Region LR_QSPI (Base: 0x90000000, Size: 0x00000208, Max: 0x00000200, ABSOLUTE)

    Execution Region ER_QSPI (Exec base: 0x90000000, Load base: 0x90000000, Size: 0x00000200, Max: 0x00000200, ABSOLUTE)

    0x90000000   0x90000000   0x00000200   Data   RO            6    .rodata.model       model.o

    Execution Region RW_DTCM (Exec base: 0x10000000, Load base: 0x90000200, Size: 0x00000008, Max: 0x00000100, ABSOLUTE)

    0x10000000   0x90000200   0x00000008   Data   RW            7    .data.fast          model.o

==============================================================================
)map";

constexpr std::string_view kIar = R"map(# IAR ELF Linker V9.40.1.364/W64 for ARM

*** PLACEMENT SUMMARY
***

"A0":  place at address 0x800'0000 { ro section .intvec };
"P1":  place in [from 0x800'0000 to 0x801'ffff] { ro };
"P2":  place in [from 0x2000'0000 to 0x2000'0fff] |
                [from 0x1000'0000 size 0x1000] {
          rw, block CSTACK };

  Section            Kind         Address  Alignment      Size  Object
  -------            ----         -------  ---------      ----  ------
"A0":                                                     0x40
  .intvec            ro code   0x800'0000          4      0x40  startup.o [1]
                             - 0x800'0040                 0x40

"P1":                                                 0x1'002c
  .rodata            const     0x800'0040          4  0x1'0000  model.o [1]
  .a_very_long_section_name
                     ro code   0x801'0040          2      0x1e  exit.o [2]
  .text              ro code   0x801'0060          4       0x4  exit.o [3]
  Initializer bytes  const     0x801'0064          4       0x8  <for P2-1>
                             - 0x801'006c             0x1'002c

"P2", part 1 of 2:                                         0x8
  P2-1                        0x2000'0000          4       0x8  <Init block>
    .data            inited   0x2000'0000          4       0x8  main.o [1]
                            - 0x2000'0008                  0x8

"P2", part 2 of 2:                                       0x400
  CSTACK                      0x2000'0008          8     0x400  <Block>
    CSTACK           uninit   0x2000'0008                0x400  <Block tail>
                            - 0x2000'0408                0x400

*******************************************************************************
*** ENTRY LIST
***

Entry                       Address      Size  Type      Object
CSTACK$$Base            0x2000'0008             --   Gb  - Linker created -
ops::leave(int, char const *)
                         0x801'0041      0x1e  Code  Gb  exit.o [2]
model                    0x800'0040  0x1'0000  Data  Lc  model.o [1]

[1] = D:\work\Debug\Obj
[2] = dl7M_tln.a
[3] = rt7M_tl.a

      98 bytes of readonly  code memory
  65'546 bytes of readonly  data memory
   1'032 bytes of readwrite data memory
)map";

constexpr std::string_view kTi = R"map(                  TI ARM Linker PC v20.2.7

MEMORY CONFIGURATION

         name            origin    length      used     unused   attr    fill
----------------------  --------  ---------  --------  --------  ----  --------
  FLASH                 00000000   00002000  00000868  00001798  R  X
  SRAM                  20000000   00001000  00000130  00000ed0  RW X

SECTION ALLOCATION MAP

 output                                  attributes/
section   page    origin      length       input sections
--------  ----  ----------  ----------   ----------------
.text      0    00000000    00000840     
                  00000000    00000810     main.obj (.text)
                  00000810    0000000e     rts.lib : puts.obj (.text:puts)
                  0000081e    00000002     --HOLE-- [fill = 0]
                  00000820    00000020             : div.obj (.text:divide)

.TI.ramfunc 
*          0    00000840    00000010     RUN ADDR = 20000000
                  00000840    00000010     main.obj (.TI.ramfunc)

.cinit     0    00000850    00000018     
                  00000850    00000018     (.cinit..data.load) [load image, compression = lzss]

.data      0    20000010    00000020     UNINITIALIZED
                  20000010    00000020     main.obj (.data:table)

.bss       0    20000030    00000100     UNINITIALIZED
                  20000030    00000100     (.common:buffer)

.reset     0    00001ff0    00000004     DSECT

MODULE SUMMARY

       main.obj       2080    0         32

GLOBAL SYMBOLS: SORTED ALPHABETICALLY BY Name 

address   name
-------   ----
00000800  __STACK_SIZE
20000030  buffer
20000001  fast
00000001  main

[4 symbols]
)map";

constexpr std::string_view kApple =
    "# Path: /app\n# Arch: arm64\n# Object files:\n"
    "[  0] linker synthesized\n[  1] /build/main.o\n[  2] /build/libk.a[3](add.o)\n"
    "# Sections:\n# Address\tSize    \tSegment\tSection\n"
    "0x100001000\t0x00000030\t__TEXT\t__text\n"
    "0x100001030\t0x0000000A\t__TEXT\t__cstring\n"
    "0x100004000\t0x00000100\t__DATA\t__bss\n"
    "# Symbols:\n# Address\tSize    \tFile  Name\n"
    "0x100001000\t0x00000010\t[  1] -[View loadWith:]\n"
    "0x100001010\t0x00000020\t[  2] __ZN3ops3addEii\n"
    "0x100001030\t0x0000000A\t[  1] literal string: two\nlines\n"
    "0x100004000\t0x00000100\t[  1] _buffer\n"
    "# Dead Stripped Symbols:\n"
    "<<dead>> \t0x00000018\t[  2] _unused\n";

constexpr std::string_view kMsvc = R"map( app

 Preferred load address is 0000000140000000

 Start         Length     Name                   Class
 0001:00000000 00000060H .text$mn                CODE
 0001:00000060 00000010H .text$x                 CODE
 0002:00000000 00000010H .data                   DATA
 0002:00000010 00000100H .bss                    DATA

  Address         Publics by Value              Rva+Base               Lib:Object

 0000:00000000       __guard_flags              0000000000000000     <absolute>
 0001:00000000       main                       0000000140001000 f   main.obj
 0001:00000040       ?add@@YAHHH@Z              0000000140001040 f i kernels:add.obj
 0001:00000040       ?sum@@YAHHH@Z              0000000140001040 f i kernels:sum.obj
 0002:00000010       buffer                     0000000140002010     <common>

 entry point at        0001:00000000

 Static symbols

 0001:00000030       helper                     0000000140001030 f   other.obj
)map";

constexpr auto kSamples = std::to_array<MapSample>({{"gnu", kGnu},
                                                    {"avr", kAvr},
                                                    {"gold", kGold},
                                                    {"lld", kOldLld},
                                                    {"mold", kMold},
                                                    {"armlink", kArmlink},
                                                    {"iar", kIar},
                                                    {"ti", kTi},
                                                    {"apple", kApple},
                                                    {"msvc", kMsvc}});

template <typename Claim>
bool lie_in_their_sections(const Image& image, const std::vector<Claim>& claims) {
  return std::all_of(claims.begin(), claims.end(), [&](const Claim& claim) {
    const Section& section = image.sections.at(claim.section);
    const std::uint64_t offset = claim.address - section.address;
    return offset < section.size && claim.size <= section.size - offset;
  });
}

template <typename Items, typename Item, typename Name>
const Item& item_named(const Items& items, Name Item::*field, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Item& item) { return item.*field == name; });
  REQUIRE_MESSAGE(found != items.end(), "there is no ", std::string(name));
  return *found;
}

}  // namespace

std::span<const MapSample> map_samples() { return kSamples; }

std::string map_sample(std::string_view name) {
  return std::string(item_named(kSamples, &MapSample::name, name).text);
}

Image read_map_text(std::string text) {
  Image image = read_map_alone(InputFile("x.map", std::move(text)), {"x.map"});
  CHECK(lie_in_their_sections(image, image.input_sections));
  CHECK(lie_in_their_sections(image, image.symbols));
  CHECK(lie_in_their_sections(image, image.attachments));
  const auto overlap = [](const InputSection& a, const InputSection& b) {
    return a.section == b.section && a.address + a.size > b.address;
  };
  const auto& inputs = image.input_sections;
  CHECK((std::adjacent_find(inputs.begin(), inputs.end(), overlap) == inputs.end()));
  return image;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const std::size_t at = text.find(from);
  REQUIRE_MESSAGE(at != std::string::npos, "there is no ", std::string(from));
  return text.replace(at, from.size(), to);
}

std::uint64_t bytes_of_object(const Image& image, std::string_view label) {
  std::uint64_t bytes = 0;
  for (const InputSection& input : image.input_sections) {
    if (input.object != kNoIndex && image.objects[input.object].label == label) bytes += input.size;
  }
  return bytes;
}

const Object& object_labelled(const Image& image, std::string_view label) {
  return item_named(image.objects, &Object::label, label);
}

const Region& region_named(const Image& image, std::string_view name) {
  return item_named(image.provenance.regions, &Region::name, name);
}

std::string everything_in(const Image& image) {
  std::string text = name_of(image.provenance.linker) + name_of(image.provenance.processor);
  for (const Section& s : image.sections)
    text += fmt::format("\n{} {} {}", s.name, s.size, s.measures.bits);
  for (const Object& o : image.objects) {
    text +=
        fmt::format("\n{} {} {} {} {}", o.label, o.archive, o.pulled_by, o.pulled_for, o.discarded);
  }
  for (const InputSection& i : image.input_sections)
    text += fmt::format("\n{} {} {}", i.name, i.size, i.object);
  for (const Symbol& s : image.symbols) text += fmt::format("\n{} {}", s.name, s.size);
  for (const Region& r : image.provenance.regions) text += fmt::format("\n{} {}", r.name, r.used);
  for (const Warning& warning : image.provenance.warnings) text += "\n" + warning.text;
  return text;
}

}  // namespace sizediff::test
