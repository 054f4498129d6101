"""Files in CDL that cover netCDF's data model."""

CLASSIC = r"""
dimensions: time = UNLIMITED; lat = 2; lon = 3; nv = 2; unused = 7; letters = 4;
variables:
  float tas(time, lat, lon);
    tas:units = "K"; tas:_FillValue = -999.f; tas:coordinates = "height"; tas:valid_range = 150.f, 350.f;
  double time(time); time:units = "days since 2001-01-01"; time:calendar = "noleap";
    time:bounds = "time_bnds";
  double time_bnds(time, nv);
  float lon(lon); double lat(lat); double height;
  short packed(time, lon); packed:scale_factor = 0.5; packed:add_offset = 10.; packed:_FillValue = -1s;
  byte flags(lat); flags:flag_values = -128b, 0b, 127b;
  int unwritten(lon, lat);
  int short_of_records(time);
  char station(lat, letters);
  char date(time, letters);
  float sea\ ice(lon); float été;
  :title = "Température\n\t\"quoted\""; :zeta = 1; :alpha = 2s; :empty = ""; :looks_like_json = "[1, 2]";
  :reals = 0.1f, -0.f, NaNf, Infinityf; :doubles = 0.1, 1e300, -Infinity; :whole = 2.;
data:
  tas = 1, 2, 3, 4, _, 6, 7, 8, NaNf, 10, 11, 12.125;
  time = 0.5, 1.5; time_bnds = 0, 1, 1, 2; lon = 0, 120, 240; lat = -45, 45; height = 2;
  packed = 1, _, 3, 32767, -32768, 6; flags = -128, 127; short_of_records = 5;
  station = "Oslo", "Ur"; date = "jan1", ""; sea\ ice = 0, -0., 1e-40; été = 1;
"""

WIDE_TYPES = r"""
dimensions: n = 3;
variables:
  ubyte a(n); a:limits = 0ub, 255ub; ushort b(n); b:limits = 65535us; uint c(n); c:limits = 4294967295u;
  int64 d(n); d:limits = -9223372036854775807ll, 9007199254740993ll;
  uint64 e(n); e:limits = 18446744073709551615ull;
data:
  a = 0, 255, _; b = 1, 65534, _; c = 2, 4294967294, _;
  d = -9223372036854775807ll, 9007199254740993ll, _; e = 3, 18446744073709551615ull, _;
"""

SETTINGS = r"""
dimensions: time = UNLIMITED; y = 4; x = 6;
variables:
  float deflated(time, y, x); deflated:_DeflateLevel = 5; deflated:_Shuffle = "true";
    deflated:_ChunkSizes = 2, 3, 4;
  int summed(y); summed:_Fletcher32 = "true";
  short big(x); big:_Endianness = "big";
  double little(time); little:_Endianness = "little";
  int compact(y); compact:_Storage = "compact";
  int contiguous(y, x); contiguous:_Storage = "contiguous";
  int chunked(y, x); chunked:_ChunkSizes = 1, 6;
  float unfilled(y); unfilled:_NoFill = "true";
data:
  deflated = 1, 2, 3; summed = 1, 2, 3, 4; big = 1, 2, 3, 4, 256, -2; little = 0.1; compact = 4, 3, 2, 1;
  chunked = 7; unfilled = 1, 2, 3, 4;
"""

GROUPS = r"""
types: ubyte enum cloud {clear = 0, stratus = 1, missing = 255};
dimensions: time = UNLIMITED; member = UNLIMITED; x = 2;
variables:
  double time(time); int member(member); float spread(time, member); int late(x, time);
  string name(x); string name:aliases = "one", "", "drei"; string name:single = "text";
  string note; string log(time);
  cloud sky(x); cloud sky:_FillValue = missing; cloud sky:usual = stratus;
  string :authors = "A", "B";
data:
  time = 1, 2; member = 10, 20, 30; spread = {1, 2, 3}, {4, 5, 6}; late = {1, 2}, {3, 4};
  name = "Zürich", ""; note = "alone"; log = "first", "second"; sky = stratus, clear;
group: ocean {
  types: short enum basin {pacific = -1, atlantic = 7};
  dimensions: depth = 3; step = UNLIMITED;
  variables: float salt(time, depth); basin where(x); int own(step); :source = "ocean";
  data: salt = 1, 2, 3, 4, 5, 6; where = atlantic, pacific; own = 1, 2, 3, 4;
  group: ice {
    variables: double thickness(depth, x); cloud above;
    data: thickness = 1, 2, 3, 4, 5, 6; above = clear;
  }
}
group: empty {}
group: atmosphere {
  dimensions: x = 5;
  variables: short wind(x);
  data: wind = 1, 2, 3, 4, 5;
}
"""

ODD_SHAPES = r"""
dimensions: time = UNLIMITED; x = 2; y = 3;
variables: float no_records(time, x); int x(y); int y(y, x); char letter; int square(x, x);
data: x = 1, 2, 3; y = 1, 2, 3, 4, 5, 6; letter = "q"; square = 1, 2, 3, 4;
"""

# By a name for each: the CDL, and the kinds of `ncgen -k` that can hold it.
SAMPLES = {
    "classic": (CLASSIC, ["nc3", "nc6", "nc5", "nc7", "nc4"]),
    "wide types": (WIDE_TYPES, ["nc5", "nc4"]),
    "settings": (SETTINGS, ["nc7", "nc4"]),
    "groups": (GROUPS, ["nc4"]),
    "odd shapes": (ODD_SHAPES, ["nc3", "nc4"]),
    "nothing": ("", ["nc3", "nc4"]),
}
