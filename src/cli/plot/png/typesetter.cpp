// cairo sets a text in one font only, so Fontconfig chooses a font for each letter. Pango would do that too,
// but loading its libraries would delay every zarrctl command by milliseconds.
#include "cli/plot/png/typesetter.h"

#include <cmath>

#include "base/hex.h"
#include "base/unicode.h"
#include "cli/escape.h"

namespace zarrctl::plot {
namespace {

// Where no font has these, a small, raised ASCII letter stands for each.
constexpr std::u32string_view raised_signs = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁻°";
constexpr std::string_view raised_letters = "0123456789-o";

std::string ascii_spelling(char32_t letter) {
  if (letter < 0x80) return {static_cast<char>(letter)};
  if (letter == U'−') return "-";
  if (letter == U'×') return "x";
  if (letter == U'∞') return "inf";
  if (letter == U'…') return "...";
  return letter > 0xffff ? "\\U" + to_hex(letter, 8) : "\\u" + to_hex(letter, 4);
}

// Chooses the font that is built into cairo, which has only ASCII, and returns what to write in it.
std::string use_built_in_font(cairo_t* pen, char32_t letter, double size) {
  cairo_select_font_face(pen, "@cairo:medium", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(pen, 1.15 * size);  // Its letters are small for their em.
  const size_t sign = raised_signs.find(letter);
  if (sign == std::u32string_view::npos) return ascii_spelling(letter);
  const cairo_matrix_t raised{0.8 * size, 0, 0, 0.8 * size, 0, -std::round(0.4 * size)};
  cairo_set_font_matrix(pen, &raised);
  return {raised_letters[sign]};
}

}  // namespace

Typesetter::Typesetter() {
  // FcDefaultSubstitute would supply the style, but may load all fonts a second time and never free them.
  const char* name = "sans-serif:regular:roman:width=100";
  const Owned<FcPattern> wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name)), FcPatternDestroy);
  if (!config_ || !wanted) throw std::bad_alloc();
  FcConfigSubstitute(config_.get(), wanted.get(), FcMatchPattern);
  FcResult result = FcResultMatch;
  fonts_.reset(FcFontSort(config_.get(), wanted.get(), FcTrue, nullptr, &result));

  // Letters are fitted to the rows of pixels, which keeps them crisp, but not to the columns.
  const Owned<cairo_font_options_t> options(cairo_font_options_create(), cairo_font_options_destroy);
  cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_SLIGHT);
  cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
  cairo_set_font_options(pen_.get(), options.get());
}

FcPattern* Typesetter::font_for(char32_t letter) const {
  for (int i = 0; fonts_ && i < fonts_->nfont; ++i) {
    FcBool has_outlines = FcFalse;
    FcCharSet* letters = nullptr;
    FcPatternGetBool(fonts_->fonts[i], FC_OUTLINE, 0, &has_outlines);
    FcPatternGetCharSet(fonts_->fonts[i], FC_CHARSET, 0, &letters);
    if (has_outlines && FcCharSetHasChar(letters, letter)) return fonts_->fonts[i];
  }
  return nullptr;
}

double Typesetter::add(char32_t letter, double size) {
  std::string text;
  if (FcPattern* font = font_for(letter)) {
    const Owned<cairo_font_face_t> face(cairo_ft_font_face_create_for_pattern(font), cairo_font_face_destroy);
    cairo_set_font_face(pen_.get(), face.get());
    cairo_set_font_size(pen_.get(), std::round(size));
    append_utf8(text, letter);
  } else {
    text = use_built_in_font(pen_.get(), letter, std::round(size));
  }
  cairo_text_path(pen_.get(), text.c_str());
  double width = 0;
  cairo_get_current_point(pen_.get(), &width, nullptr);
  return width;
}

Text Typesetter::line(std::string_view text, double size, double most) {
  const auto begin = [&] {
    cairo_new_path(pen_.get());
    cairo_move_to(pen_.get(), 1, std::round(size * 1.1));
  };
  begin();
  const double ellipsis = add(U'…', size);

  begin();
  const std::string safe = printable(text);
  std::u32string before_ellipsis;
  double width = 1;
  for (std::string_view rest = safe; !rest.empty() && width <= most;) {
    const char32_t letter = take_character(rest);
    width = add(letter, size);
    if (width + ellipsis <= most) before_ellipsis += letter;
  }
  if (width > most) {
    begin();
    for (const char32_t letter : before_ellipsis + U'…') width = add(letter, size);
  }
  return {{cairo_copy_path(pen_.get()), cairo_path_destroy},
          static_cast<int>(std::ceil(width)) + 1,
          static_cast<int>(size * 1.5)};
}

}  // namespace zarrctl::plot
