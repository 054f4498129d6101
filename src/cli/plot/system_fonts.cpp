// Finds fonts with Fontconfig, and draws them with FreeType.
#include "cli/plot/font.h"

#ifdef ZARRCTL_HAVE_FONTS
#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include <map>

#include "cli/handles.h"
#endif

namespace zarrctl::plot {

#ifdef ZARRCTL_HAVE_FONTS

struct SystemFonts::State {
  std::unique_ptr<FcConfig, Releaser<FcConfigDestroy>> config{FcInitLoadConfigAndFonts()};
  std::unique_ptr<FcFontSet, Releaser<FcFontSetDestroy>> fonts;  // the best first
  std::unique_ptr<FT_LibraryRec_, Releaser<FT_Done_FreeType>> library;
  std::map<int, FT_Face> faces;  // the library owns them; null for a font that is of no use

  FT_Face open(FcPattern* font) const {
    FcChar8* file = nullptr;
    int index = 0;
    FT_Face face = nullptr;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    if (FcPatternGetString(font, FC_FILE, 0, &file) != FcResultMatch ||
        FT_New_Face(library.get(), reinterpret_cast<const char*>(file), index, &face) != 0)
      return nullptr;
    return FT_IS_SCALABLE(face) ? face : nullptr;
  }

  FT_Face face_for(char32_t code) {
    for (int i = 0; fonts && i < fonts->nfont; ++i) {
      FcCharSet* letters = nullptr;
      if (FcPatternGetCharSet(fonts->fonts[i], FC_CHARSET, 0, &letters) != FcResultMatch ||
          FcCharSetHasChar(letters, code) == FcFalse)
        continue;
      if (!faces.contains(i)) faces[i] = open(fonts->fonts[i]);
      if (faces[i] != nullptr) return faces[i];
    }
    return nullptr;
  }
};

SystemFonts::SystemFonts() : state_(std::make_unique<State>()) {
  FT_Library library = nullptr;
  const std::unique_ptr<FcPattern, Releaser<FcPatternDestroy>> wanted(
      FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif")));
  if (!state_->config || !wanted || FT_Init_FreeType(&library) != 0) return;
  state_->library.reset(library);
  FcConfigSubstitute(state_->config.get(), wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result = FcResultMatch;
  state_->fonts.reset(FcFontSort(state_->config.get(), wanted.get(), FcTrue, nullptr, &result));
}

std::optional<double> SystemFonts::draw(char32_t code, double size, Mask* mask, Point pen) {
  FT_Face face = state_->face_for(code);
  if (face == nullptr || FT_Set_Char_Size(face, 0, std::lround(size) * 64, 72, 72) != 0) return std::nullopt;
  const double left = std::floor(pen.x);
  FT_Vector fraction{std::lround((pen.x - left) * 64), 0};
  FT_Set_Transform(face, nullptr, &fraction);
  if (FT_Load_Char(face, code, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0)
    return std::nullopt;
  const FT_GlyphSlotRec& glyph = *face->glyph;
  for (int y = 0; mask != nullptr && y < static_cast<int>(glyph.bitmap.rows); ++y) {
    for (int x = 0; x < static_cast<int>(glyph.bitmap.width); ++x)
      mask->raise(static_cast<int>(left) + glyph.bitmap_left + x,
                  static_cast<int>(pen.y) - glyph.bitmap_top + y,
                  glyph.bitmap.buffer[y * glyph.bitmap.pitch + x]);
  }
  return static_cast<double>(glyph.linearHoriAdvance) / 65536;
}

#else

struct SystemFonts::State {};

SystemFonts::SystemFonts() = default;

std::optional<double> SystemFonts::draw(char32_t, double, Mask*, Point) { return std::nullopt; }

#endif

SystemFonts::~SystemFonts() = default;

}  // namespace zarrctl::plot
