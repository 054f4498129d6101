@testset "ticks convert exactly or not at all" begin
    noon = DateTime(2000, 3, 1, 12)
    @test DateTime64{:s}(noon).ticks == 951912000
    @test DateTime64{:M}(Date(1969, 11)).ticks == -2
    @test DateTime(DateTime64{:ns}(951912000 * 10^9)) == noon
    @test Date(DateTime64{:Y}(30)) == Date(2000)
    @test TimeDelta64{Symbol("10ms")}(Second(2)).ticks == 200
    @test Minute(TimeDelta64{:s}(120)) === Minute(2)
    @test_throws InexactError DateTime64{:D}(noon)
    @test_throws InexactError DateTime64{:M}(Date(2000, 1, 2))
    @test_throws InexactError DateTime64{:ns}(Date(3000))
    @test_throws InexactError DateTime(DateTime64{:us}(1))
    @test_throws InexactError Date(DateTime64{:h}(1))
    @test_throws InexactError TimeDelta64{:D}(Month(1))
    @test_throws ArgumentError DateTime64{:fortnight}(noon)
end

@testset "ticks compare across units" begin
    nat = DateTime64{:s}(typemin(Int64))
    @test DateTime64{:D}(1) == DateTime64{:h}(24) == DateTime(1970, 1, 2)
    @test hash(DateTime64{:D}(1)) == hash(DateTime(1970, 1, 2))
    @test hash(TimeDelta64{:m}(1)) == hash(Second(60))
    @test Date(1970) < DateTime64{:ns}(1) < DateTime64{:us}(1) < nat
    @test Second(59) < TimeDelta64{:m}(1)
    @test isnan(nat) && isnan(DateTime64{:ns}(nat)) && nat != DateTime(1970)
    @test_throws InexactError DateTime(nat)
    @test repr(DateTime64{:ns}(-1)) == "DateTime64{:ns}(1969-12-31T23:59:59.999999999)"
    @test repr(nat) == "DateTime64{:s}(NaT)"
end

@testset "arrays take the values of Dates" begin
    in_memory() do store
        array = create_array(store, "t", DateTime, 2)
        array[1] = Date(2000)
        @test array.data_type == "datetime64[ms]"
        @test array[1] == DateTime(2000) && isnan(array[2])
        @test Array{Second}(create_array(store, "d", [Minute(2)])) == [Second(120)]
    end
end

@testset "CF time" begin
    units = TimeUnits("days since 2000-01-01", "360_day")
    @test decode_time(units, 59.5) == CalendarDate(2000, 2, 30, 12)
    @test string(decode_time(units, 59.5)) == "2000-02-30T12:00:00"
    @test encode_time.(units, Any["2000-02-30", Date(2000, 3), CalendarDate(2001)]) == [59, 60, 360]
    @test DateTime(decode_time(TimeUnits("seconds since 1970-01-01"), 1.5)) == DateTime(1970, 1, 1, 0, 0, 1, 500)
    @test status(() -> encode_time(units, "2000-01-31")) == :invalid_argument
    @test status(() -> decode_time(units, NaN)) == :out_of_range
end
