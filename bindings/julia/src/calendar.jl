# Dates in any calendar, and CF time: a number of units since a reference date.

"""
    CalendarDate(year, month=1, day=1, hour=0, minute=0, second=0, nanosecond=0)

A date in any calendar, which `DateTime` cannot hold: 30 February, for one. `DateTime(date)` gives the
same parts as a `DateTime`, and `string(date)` gives them as in `"2000-02-30T12:00:00"`.
"""
struct CalendarDate
    year::Int
    month::Int
    day::Int
    hour::Int
    minute::Int
    second::Int
    nanosecond::Int

    function CalendarDate(year::Integer, month=1, day=1, hour=0, minute=0, second=0, nanosecond=0)
        0 <= nanosecond < 10^9 || throw(ArgumentError("a second has no nanosecond $nanosecond"))
        return new(year, month, day, hour, minute, second, nanosecond)
    end
end

parts(date::CalendarDate) = ntuple(i -> getfield(date, i), C.ZARR_DATE_PARTS)

function CalendarDate(time::AnyDate)
    is_nat(time) && throw(InexactError(:convert, CalendarDate, time))
    seconds, rest = fldmod(span(time).attoseconds, SECOND)
    date = DateTime(DateTime64{:s}(seconds))
    clock = Dates.hour(date), Dates.minute(date), Dates.second(date)
    nanosecond = exactly(CalendarDate, tick(:ns), time, Span(0, rest))
    return CalendarDate(Dates.yearmonthday(date)..., clock..., nanosecond)
end

function Dates.DateTime(date::CalendarDate)
    date.nanosecond % 10^6 == 0 || throw(InexactError(:convert, DateTime, date))
    return DateTime(parts(date)[1:6]..., date.nanosecond ÷ 10^6)
end

Base.convert(::Type{DateTime}, date::CalendarDate) = DateTime(date)
Base.isless(a::CalendarDate, b::CalendarDate) = isless(parts(a), parts(b))
Base.broadcastable(date::CalendarDate) = Ref(date)

function Base.print(io::IO, date::CalendarDate)
    print(io, string(date.year; pad=4))
    for (separator, part) in zip("--T::", parts(date)[2:6])
        print(io, separator, string(part; pad=2))
    end
    date.nanosecond == 0 || print(io, '.', rstrip(string(date.nanosecond; pad=9), '0'))
    return
end

"Reads a date as the library prints it."
function parse_date(text::String)
    found = match(r"^(-?\d+)-(\d+)-(\d+)T(\d+):(\d+):(\d+)\.?(\d*)$", text)
    isnothing(found) && throw(ArgumentError("$(repr(text)) is not a date"))
    return CalendarDate(parse.(Int, found.captures[1:6])..., parse(Int, rpad(found[7], 9, '0')))
end

function nanoseconds(period::AnyPeriod)
    whole = span(period)
    whole.months == 0 && whole.attoseconds % NANOSECOND == 0 ||
        throw(ArgumentError("$period is no fixed number of nanoseconds"))
    return whole.attoseconds ÷ NANOSECOND
end

"What the library takes as text: strings, dates and durations."
const Textual = Union{Name,AnyDate,CalendarDate,AnyPeriod,Dates.CompoundPeriod}

as_text(name::Name) = String(name)
as_text(date::CalendarDate) = string(date)
as_text(date::AnyDate) = string(CalendarDate(date))
as_text(date::Date) = string(date)  # as the end of a range, it stands for the whole day
as_text(period::Period) = string(period)
as_text(sum::Dates.CompoundPeriod) = "$(mapreduce(nanoseconds, +, sum.periods; init=Int128(0))) ns"
as_text(time::TimeDelta64) = isnan(time) ? "NaT" : "$(nanoseconds(time)) ns"
as_text(other) = throw(ArgumentError("expected a string, a date or a duration, not $(repr(other))"))

"""
    TimeUnits(units, calendar="standard")
    TimeUnits(array)

The meaning of CF times, such as `TimeUnits("days since 1850-01-01", "noleap")`, given or taken from an
array's attributes. See [`encode_time`](@ref) and [`decode_time`](@ref).
"""
struct TimeUnits
    units::String
    calendar::String
end

TimeUnits(units::AbstractString) = TimeUnits(units, "standard")
Base.broadcastable(units::TimeUnits) = Ref(units)

"""
    encode_time(units::TimeUnits, date) -> Float64

The time of a date: a string, `CalendarDate`, `Date`, `DateTime` or `DateTime64`, whose parts are taken to
be in the calendar of `units`. A date that the calendar lacks is an error.
"""
encode_time(units::TimeUnits, date::Textual) =
    get_value(Float64, C.zarr_time_from_date, units.units, units.calendar, as_text(date))

"""
    decode_time(units::TimeUnits, time) -> CalendarDate

The date of a time, in UTC and to the nearest microsecond.
"""
function decode_time(units::TimeUnits, time::Real)
    out = Vector{Int32}(undef, C.ZARR_DATE_PARTS)
    C.zarr_time_number_to_parts(units.units, units.calendar, c_label(time)..., out)
    return CalendarDate(out...)
end
