// The names of the ranges that stand in for sections.
#pragma once

#include <string_view>

namespace sizediff {

inline constexpr std::string_view kElfHeader = "[ELF header]";
inline constexpr std::string_view kProgramHeaders = "[program headers]";
inline constexpr std::string_view kSectionHeaders = "[section headers]";
// Gaps in the file are kPaddingLabel. These bytes follow all that the headers describe.
inline constexpr std::string_view kAppendedData = "[appended data]";

// The symbol for what a vendor's linker stores of variables, where it packs that.
inline constexpr std::string_view kPackedInitialValues = "[packed initial values]";

// An archive's magic number, its members' headers and their long names.
inline constexpr std::string_view kArchiveHeaders = "[archive headers]";
inline constexpr std::string_view kArchiveIndex = "[archive symbol index]";
// A member that is no ELF object.
inline constexpr std::string_view kForeignMember = "[not an ELF object]";
// An allocated section of a COMDAT group that an earlier member has too. A linker keeps only the
// first. Its input section has the real name.
inline constexpr std::string_view kRepeatedGroup = "[repeated COMDAT group]";
// What a trial link adds to an object. No measure counts it.
inline constexpr std::string_view kTrialSlots = "[slots]";

}  // namespace sizediff
