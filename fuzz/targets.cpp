#include "targets.h"

#include <elf.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "api/formats.h"
#include "api/load_needs.h"
#include "ci/budgets/budget.h"
#include "ci/comments/api_json.h"
#include "ci/comments/comment_body.h"
#include "explain/configuration/configuration.h"
#include "explain/ledger_lookup.h"
#include "explain/selection/model_list.h"
#include "explain/why/why.h"
#include "kernel_build.h"
#include "ledger/analyze.h"
#include "ledger/kernel_runner.h"
#include "ledger/linked_models.h"
#include "ledger/snapshot.h"
#include "names/demangle.h"
#include "names/gpu_names.h"
#include "read/archive/members.h"
#include "read/cuda/entry_symbols.h"
#include "read/cuda/fatbins.h"
#include "read/cuda/gpu_architecture.h"
#include "read/elf/unwind.h"
#include "read/macho/macho_file.h"
#include "read/map/linker_map.h"
#include "read/memory/parse_region.h"
#include "read/model/model.h"
#include "read/package/unpacker.h"
#include "read/pe/parts.h"
#include "report/json/json.h"

namespace sizediff {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

// For the readers that take a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents) : descriptor_(memfd_create("input", 0)) {
    require(write(descriptor_, contents.data(), contents.size()) == std::ssize(contents),
            "the input can be stored");
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

InputFile file_of(std::string_view input) { return {"input", std::string(input)}; }

template <typename Claim>
void check_claims(const Image& image, const std::vector<Claim>& claims) {
  for (const Claim& claim : claims) {
    const Section& section = image.sections.at(claim.section);
    require(fits(claim.address - section.address, claim.size, section.size),
            "a claim lies in its section");
  }
}

void check_image(const Image& image) {
  check_claims(image, image.symbols);
  check_claims(image, image.input_sections);
  check_claims(image, image.attachments);
}

void read_build(std::string_view input) {
  const BuildFiles files = open_build({"input"}, file_of(input));
  const Image image = read_image(files);
  check_image(image);
  std::uint64_t size = 0;
  for (const Section& section : image.sections) {
    if (section.measures.has(Measure::File)) size += section.size;
  }
  require(size == files.file.bytes().size(), "the sections cover the file");
}

void fuzz_elf(std::string_view input) {
  if (looks_like_elf(as_bytes(input))) read_build(input);
}

void fuzz_macho(std::string_view input) {
  if (looks_like_macho(as_bytes(input))) read_build(input);
}

void fuzz_pe(std::string_view input) {
  if (looks_like_pe(as_bytes(input))) read_build(input);
}

void fuzz_archive(std::string_view input) {
  if (looks_like_archive(as_bytes(input))) read_build(input);
}

void fuzz_map(std::string_view input) { check_image(read_map_alone(file_of(input), {"input"})); }

// The input is each kind of table at once, amid code that fills the rest of the addresses.
void fuzz_unwind(std::string_view input) {
  for (const std::string_view name : {".eh_frame", ".eh_frame_hdr", ".ARM.exidx"}) {
    const bool arm = name == ".ARM.exidx";
    const Address middle = 1 << 30;
    ElfFile elf{.encoding = {.word_size = static_cast<std::uint8_t>(arm ? 4 : 8)},
                .type = ET_DYN,
                .machine = static_cast<std::uint16_t>(arm ? EM_ARM : EM_X86_64)};
    elf.sections = {
        {},
        {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0, middle},
        {name, static_cast<std::uint32_t>(arm ? SHT_ARM_EXIDX : SHT_PROGBITS), SHF_ALLOC, middle, 0,
         input.size()},
        {".gcc_except_table", SHT_PROGBITS, SHF_ALLOC, middle + input.size(), 0, middle}};
    elf.sections[2].bytes = as_bytes(input);
    Image image;
    add_sections(elf, {}, image);
    add_unwind_tables(elf, AddressSpace(elf, image), {}, image);
    check_image(image);
  }
}

// The input is a section of fatbins, and then by itself a cubin and PTX.
void fuzz_fatbin(std::string_view input) {
  Image image;
  image.sections.push_back({.size = input.size(), .bytes = as_bytes(input)});
  find_fatbins(image, true);
  Address end = 0;
  for (std::size_t i = 0; image.fatbins != nullptr && i < image.fatbins->all.size(); ++i) {
    const Fatbin& fatbin = image.fatbins->all[i];
    require(fatbin.address >= end, "fatbins do not overlap");
    end = fatbin.address;
    for (const FatbinEntry& entry : fatbin.entries) {
      end += entry.header_size + entry.payload_size;
      std::uint64_t unpacked = 0;
      for (const EntryPart& part : entry.parts) unpacked += part.unpacked;
      require(unpacked <= entry.unpacked_size, "an entry's parts lie within it");
      require(gpu_architecture_named(entry.architecture).has_value(),
              "an architecture's name reads back");
    }
    require(end == fatbin.address + fatbin.size && end <= input.size(),
            "entries fill their fatbin");
  }
  try {
    std::uint64_t size = 0;
    for (const EntrySymbol& it :
         looks_like_elf(as_bytes(input)) ? read_cubin(as_bytes(input)) : read_ptx(input)) {
      size += it.code + it.data + it.metadata;
    }
    require(size <= input.size(), "no byte of an entry counts twice");
  } catch (const Damage&) {
  }
}

// Names from which each built-in runtime is recognised.
constexpr std::array<std::string_view, 8> kRuntimeNames = {
    "_ZN5torch8executor6native7add_outERN10executorch7runtime20KernelRuntimeContextE",
    "_ZN10executorch7runtime16register_kernelsEv",
    "_ZN6tflite16Register_CONV_2DEv",
    "arm_convolve_1x1_s8_fast",
    "xnn_f32_gemm_minmax_ukernel_2x4__scalar",
    "_ZNK11onnxruntime3AddIfE7ComputeEPNS_15OpKernelContextE",
    "_ZN2at6native10mul_kernelERNS_18TensorIteratorBaseE",
    "ggml_compute_forward_rms_norm_f32"};

void apply(const Rulebook& rulebook, std::string_view name) {
  rulebook.read_name(name, "op_add.cpp.o");
  rulebook.read_gpu_name(name, "op_add.cu.o");
  rulebook.kernel_of_file(name);
  rulebook.is_operator_name(name);
  rulebook.operator_key(name);
  rulebook.group_of(name, "libx.a(y.o)", "y.cpp", "aten::add.out");
}

void fuzz_names(std::string_view input) {
  static const Rulebook rulebook(load_rules(), {.names = kRuntimeNames});
  shortened(demangled(input), 10 + input.size() % 100);
  template_of(input);
  namespace_of(input);
  name_key(input);
  hot_part_of(input);
  kernel_of_stub(without_static_mark(input));
  without_build_marks(std::string(input));
  parameters_of_lambda(input);
  apply(rulebook, input);
}

void fuzz_rules(std::string_view input) {
  const MemoryFile file(input);
  const std::array paths = {file.path()};
  const Rulebook rulebook(load_rules(paths), {.names = std::span(kRuntimeNames).subspan(3, 1)});
  for (const std::string_view name : kRuntimeNames) apply(rulebook, name);
  rulebook.unmatched_rules();
}

const Rules& built_in_rules() {
  static const Rules rules = load_rules();
  return rules;
}

// What budgets and names are tried on. Its kernel only returns.
const Ledger& small_build() {
  static const Ledger ledger = analyze(kernel_build("\x04\xc3"), built_in_rules());
  return ledger;
}

void fuzz_kernel(std::string_view input) {
  if (input.size() < 2) return;
  const BuildFiles files = kernel_build(input);
  const Ledger ledger = analyze(files, built_in_rules());
  const CallRunner run = kernel_runner(files, built_in_rules(), ledger);
  for (const KernelCall& call :
       {KernelCall{{"int32"}, "", "int64"}, KernelCall{{"uint8", "int16"}}}) {
    for (const Text op : operators_of(ledger)) run(ledger.texts[op], call);
  }
}

void fuzz_budget(std::string_view input) {
  Report report;
  apply_gate({read_budget_file(MemoryFile(input).path())}, {small_build()}, built_in_rules(),
             report);
}

// A word of the command line: the name for `why`, and by its first letter the value of an option.
void fuzz_option(std::string_view input) {
  if (input.size() < 2) return;
  const std::string word(input.substr(1));
  const Ledger& build = small_build();
  if (input[0] == 'r') parse_region(word);
  if (input[0] == 'g') growth_budget(word, std::nullopt).limit.of(INT64_MAX);
  if (input[0] == 'f') passing_pieces(build, std::array{parse_filter(word)}, Measure::Load);
  for (const Subject& subject : find_subjects(build, word, built_in_rules(), Measure::Load)) {
    explain_why(build, subject, Measure::Load, 3);
  }
  names_near(build, word);
}

// What GitHub or GitLab answers. Nothing is sent.
void fuzz_answer(std::string_view input) {
  const std::string text(input);
  parse_comments(text);
  parse_pull_requests(text);
  parse_account(text);
  parse_github_event(text);
  error_message(text);
  next_link(text);
  comment_json(text);
}

void fuzz_selection(std::string_view input) { read_model_list(file_of(input), built_in_rules()); }

void fuzz_model(std::string_view input) {
  const Rules& rules = built_in_rules();
  const MemoryFile file(input);
  if (!recognise_model(as_bytes(input))) return;
  const Needs needs = read_needs(std::array{file.path()}, rules);
  require(needs.sources.at(0).bytes <= input.size(), "a model lies within its file");
  const Model model = read_model(as_bytes(input), *recognise_model(as_bytes(input)));
  require(unpack_model(pack_model(model), "input").calls == model.calls,
          "a snapshot keeps a model");
  write_configuration(needs, Ledger(), rules);
}

void fuzz_report(std::string_view input) {
  const std::array reports = {report_from_json(input, "input")};
  CommentBody(reports, "key", "").within(2000);
}

void render_all(const Request& request) {
  const Analysis analysis = run_analysis(request);
  for (const ReportFormat& format : report_formats()) format.render(analysis, {});
}

void fuzz_snapshot(std::string_view input) {
  if (!is_snapshot(file_of(input))) return;
  const MemoryFile file(input);
  render_all({.old_build = BuildPaths{file.path()}, .new_build = {file.path()}});
  render_all({.new_build = {file.path()}});
}

void fuzz_package(std::string_view input) {
  if (!looks_like_package(file_of(input))) return;
  const MemoryFile file(input);
  const Analysis analysis = run_analysis({.new_build = {file.path()}, .quick = true});
  require(analysis.report.new_build.total(Measure::Download) == std::ssize(input),
          "the files and the container add up to the package");
  for (const ReportFormat& format : report_formats()) format.render(analysis, {});
}

// The input is a build, and perhaps its map after this line.
constexpr std::string_view kMapFollows = "\n=== map ===\n";

void fuzz_show(std::string_view input) {
  const std::size_t end = input.find(kMapFollows);
  const MemoryFile build(input.substr(0, end));
  const MemoryFile map(end == input.npos ? "" : input.substr(end + kMapFollows.size()));
  Request request{.new_build = {build.path()}};
  if (end != input.npos) request.new_build.map = map.path();
  render_all(request);
}

constexpr std::array<FuzzTarget, 19> kTargets = {{{"elf", fuzz_elf},
                                                  {"macho", fuzz_macho},
                                                  {"pe", fuzz_pe},
                                                  {"archive", fuzz_archive},
                                                  {"package", fuzz_package},
                                                  {"map", fuzz_map},
                                                  {"unwind", fuzz_unwind},
                                                  {"fatbin", fuzz_fatbin},
                                                  {"names", fuzz_names},
                                                  {"rules", fuzz_rules},
                                                  {"kernel", fuzz_kernel},
                                                  {"budget", fuzz_budget},
                                                  {"option", fuzz_option},
                                                  {"answer", fuzz_answer},
                                                  {"selection", fuzz_selection},
                                                  {"model", fuzz_model},
                                                  {"report", fuzz_report},
                                                  {"snapshot", fuzz_snapshot},
                                                  {"show", fuzz_show}}};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace sizediff
