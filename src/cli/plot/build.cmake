# PNG files for "zarrctl plot". Plots in the terminal need no library.
option(ZARR_USE_CAIRO "Let zarrctl plot into PNG files if cairo is installed" ON)
if(ZARR_USE_CAIRO)
  pkg_check_modules(ZARR_cairo IMPORTED_TARGET cairo-png cairo-fc fontconfig)
endif()

if(ZARR_USE_CAIRO AND ZARR_cairo_FOUND)
  target_sources(zarrctl PRIVATE plot/png/draw_png.cpp plot/png/typesetter.cpp)
  target_link_libraries(zarrctl PRIVATE PkgConfig::ZARR_cairo)
  target_compile_definitions(zarrctl PRIVATE ZARR_HAVE_CAIRO)
else()
  message(STATUS "Building zarrctl without PNG files, which need cairo")
endif()
