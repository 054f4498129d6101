# NumPy's times. Dates has neither their range of units nor not-a-time, so a read could lose values.

"""
    DateTime64{unit}(ticks)
    DateTime64{unit}(date)

An element of a `datetime64` array: `ticks` of a unit such as `:s`, `:ns` or `Symbol("10ms")` since 1970.
It compares with `DateTime` and `Date`, and converts to and from them where that is exact.
`typemin(Int64)` ticks are not-a-time, for which `isnan` is true; it equals itself and sorts last.
"""
struct DateTime64{Unit}
    ticks::Int64
    DateTime64{Unit}(ticks::Integer) where {Unit} = new{Unit}(ticks)
end

"""
    TimeDelta64{unit}(ticks)
    TimeDelta64{unit}(period)

An element of a `timedelta64` array. It is to a `Dates.Period` what [`DateTime64`](@ref) is to a date.
"""
struct TimeDelta64{Unit}
    ticks::Int64
    TimeDelta64{Unit}(ticks::Integer) where {Unit} = new{Unit}(ticks)
end

const Ticks = Union{DateTime64,TimeDelta64}
const EPOCH = DateTime(1970)
const PERIODS = (
    Y=Dates.Year, M=Dates.Month, W=Dates.Week, D=Dates.Day, h=Dates.Hour, m=Dates.Minute, s=Dates.Second,
    ms=Dates.Millisecond, us=Dates.Microsecond, ns=Dates.Nanosecond,
)

"A length of time that is exact in every unit. Only one of the two parts is used."
struct Span
    months::Int128
    attoseconds::Int128
end

const SECOND = Int128(10)^18
const MILLISECOND = SECOND ÷ 1000
const NANOSECOND = SECOND ÷ 10^9
const UNITS = Dict(
    "Y" => Span(12, 0), "M" => Span(1, 0),
    (name => Span(0, seconds * SECOND) for (name, seconds) in
     ("W" => 604800, "D" => 86400, "h" => 3600, "m" => 60, "s" => 1))...,
    (name => Span(0, SECOND ÷ 1000^i) for (i, name) in enumerate(("ms", "us", "ns", "ps", "fs", "as")))...,
)

times(span::Span, n::Integer) =
    Span(Base.checked_mul(span.months, Int128(n)), Base.checked_mul(span.attoseconds, Int128(n)))

Base.@assume_effects :foldable function tick(unit::Symbol)
    parts = match(r"^([1-9]\d*)?(\D+)$", String(unit))
    isnothing(parts) || !haskey(UNITS, parts[2]) ?
        throw(ArgumentError("$(repr(unit)) is not a unit of time with a known length")) :
        times(UNITS[parts[2]], parse(Int, something(parts[1], "1")))
end

function unit_of(::Type{P}) where {P<:Period}
    unit = findfirst(==(P), PERIODS)
    return isnothing(unit) ? throw(ArgumentError("NumPy has no unit like $P")) : unit
end

Base.isnan(time::Ticks) = time.ticks == typemin(Int64)

span(time::TimeDelta64{Unit}) where {Unit} = times(tick(Unit), time.ticks)
span(period::Period) = times(tick(unit_of(typeof(period))), Dates.value(period))
span(date::Union{Date,DateTime}) = Span(0, Dates.value(DateTime(date) - EPOCH) * MILLISECOND)

function span(time::DateTime64{Unit}) where {Unit}
    since = times(tick(Unit), time.ticks)
    abs(since.months) < 12 * 10^8 || throw(OverflowError("the date is too far from 1970"))
    return since.months == 0 ? since : span(EPOCH + Dates.Month(since.months))
end

"How many of `unit` make up `whole`, or `nothing` if no Int64 does."
function count_of(unit::Span, whole::Span)
    part, size, rest = unit.months == 0 ? (whole.attoseconds, unit.attoseconds, whole.months) :
                       (whole.months, unit.months, whole.attoseconds)
    count, left = divrem(part, size)
    return rest == 0 && left == 0 && abs(count) <= typemax(Int64) ? Int64(count) : nothing
end

is_nat(time) = time isa Ticks && isnan(time)

function exactly(::Type{T}, unit::Span, time, whole=is_nat(time) ? nothing : span(time)) where {T}
    count = isnothing(whole) ? nothing : count_of(unit, whole)
    return isnothing(count) ? throw(InexactError(:convert, T, time)) : count
end

const AnyDate = Union{DateTime64,DateTime,Date}
const AnyPeriod = Union{TimeDelta64,Period}

function DateTime64{Unit}(time::AnyDate) where {Unit}
    T = DateTime64{Unit}
    time isa T && return time
    is_nat(time) && return T(time.ticks)
    tick(Unit).months == 0 && return T(exactly(T, tick(Unit), time))
    date = DateTime(time)
    months = Span(12 * (Dates.year(date) - 1970) + Dates.month(date) - 1, 0)
    return T(exactly(T, tick(Unit), time, date == Dates.firstdayofmonth(date) ? months : nothing))
end

function TimeDelta64{Unit}(time::AnyPeriod) where {Unit}
    T = TimeDelta64{Unit}
    return T(time isa T || is_nat(time) ? time.ticks : exactly(T, tick(Unit), time))
end

function Dates.DateTime(time::DateTime64)
    milliseconds = Base.checked_add(Dates.value(EPOCH), exactly(DateTime, tick(:ms), time))
    return DateTime(Dates.UTM(milliseconds))
end
Dates.Date(time::DateTime64) = (exactly(Date, tick(:D), time); Date(DateTime(time)))

for P in PERIODS
    @eval Dates.$(nameof(P))(time::TimeDelta64) = $P(exactly($P, tick(unit_of($P)), time))
end

Base.convert(::Type{DateTime64{Unit}}, time::AnyDate) where {Unit} = DateTime64{Unit}(time)
Base.convert(::Type{TimeDelta64{Unit}}, time::AnyPeriod) where {Unit} = TimeDelta64{Unit}(time)
Base.convert(::Type{T}, time::DateTime64) where {T<:Union{Date,DateTime}} = T(time)
Base.convert(::Type{P}, time::TimeDelta64) where {P<:Period} = P(time)

same_time(a, b) = is_nat(a) || is_nat(b) ? is_nat(a) && is_nat(b) : span(a) == span(b)

function is_earlier(a, b)
    (is_nat(a) || is_nat(b)) && return !is_nat(a)
    x, y = span(a), span(b)
    x.months == y.months == 0 && return x.attoseconds < y.attoseconds
    x.attoseconds == y.attoseconds == 0 && return x.months < y.months
    throw(ArgumentError("months have no fixed length, so $a and $b cannot be ordered"))
end

for (Own, Other) in ((DateTime64, Union{Date,DateTime}), (TimeDelta64, Period))
    for (A, B) in ((Own, Own), (Own, Other), (Other, Own))
        @eval Base.:(==)(a::$A, b::$B) = same_time(a, b)
        @eval Base.isless(a::$A, b::$B) = is_earlier(a, b)
    end
end

# As the equal value of Dates hashes, where there is one.
function Base.hash(time::Ticks, seed::UInt)
    isnan(time) && return hash(time.ticks, seed)
    whole = span(time)
    for unit in (time isa DateTime64 ? (:ms,) : (:ns, :ms, :M))
        count = count_of(tick(unit), whole)
        isnothing(count) && continue
        return hash(time isa DateTime64 ? EPOCH + Dates.Millisecond(count) : PERIODS[unit](count), seed)
    end
    return hash(whole, seed)
end

Base.broadcastable(time::Ticks) = Ref(time)
