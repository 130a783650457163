#include "common/input/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <span>

#include "common/error.hpp"

namespace lanewarp {

/// ICU also ranks dozens of legacy encodings by language statistics, which a table of numbers does not have:
/// it takes a French CSV for KOI8-R, and "1\n2\n" in UTF-16 for UTF-32. So only its Unicode matches count.
const char* charset_of(std::string_view start) {
  constexpr int no_evidence = 10;  // ICU's confidence in anything that it cannot rule out
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), start.data(), static_cast<int>(start.size()), &status);
  int count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const std::string_view name = ucsdet_getName(match, &status);
    for (const char* unicode : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
      if (name == unicode && ucsdet_getConfidence(match, &status) > no_evidence) return unicode;
    }
  }
  return "windows-1252";
}

Decoder::Decoder(const char* encoding) {
  UErrorCode status = U_ZERO_ERROR;
  converter_ = {ucnv_open(encoding, &status), ucnv_close};
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(std::string("ICU cannot decode ") + encoding);
}

std::string Decoder::operator()(std::string piece) {
  if (ucnv_getType(converter_.get()) == UCNV_UTF8) return piece;
  std::u16string units(piece.size() + 2, u'\0');
  char16_t* end = units.data();
  const char* from = piece.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &end, end + units.size(), &from, from + piece.size(), nullptr,
                 static_cast<UBool>(piece.empty()), &status);
  if (U_FAILURE(status) != 0) throw UsageError("the UTF-16 text is truncated or damaged");
  piece.clear();
  return icu::UnicodeString(units.data(), static_cast<int>(end - units.data())).toUTF8String(piece);
}

}  // namespace lanewarp
