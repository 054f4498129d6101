function weather(; format=3)
    schema = ZarrSchema(; attrs=(title="test",), format, codec="zstd")
    add_axis!(schema, "lon", 0:90:270)
    add_axis!(schema, :lat, Float32[60, 0.1, -60]; chunk=2, attrs=(units="degrees_north",))
    add_axis!(schema, "station", ["Oslo", "Quito"])
    add_dimension!(schema, "time", Inf)
    add_time!(schema, "time", "days since 2000-01-01", "noleap")
    add_coordinate!(schema, "height", Float64, (); values=2)
    add_variable!(schema, "t", Float32, ("lon", "lat", "time"))
    add_variable!(schema, "p", Int16, ("lon", "lat", "time"); missing_value=-1, attrs=(scale_factor=0.5,))
    add_variable!(schema, "land", Int8, ("lon", "lat"); values=[1 0 0; 1 0 0; 0 0 0; 0 0 1], chunks=(2, :))
    add_group!(schema, "notes"; attrs=(by="Ada",))
    return add_variable!(schema, "notes/sky", String, ("station", "time"))
end

field(step) = [100step + 10j + i for i in 1:4, j in 1:3]

function run_steps!(run, steps)
    for step in steps
        begin_step!(run, 30.0 * (step - 1))
        write(run, "t", field(step))
        commit!(run)
    end
    return run
end

in_memory() do store
    run = run_steps!(create_dataset(store, weather()), 1:3)

    @testset "it describes itself" begin
        @test run.steps == 3
        @test run.variables == ["land", "p", "t"]
        @test run.coordinates == ["height", "lat", "lon", "station", "time"]
        @test keys(run) == sort([run.variables; run.coordinates])
        @test run.dimensions["time"] == (length=3, chunk=1, grows=true)
        @test run.attrs["title"] == "test" && store["notes"].attrs["by"] == "Ada"
        @test haskey(run, "notes/sky") && !haskey(run, "snow")
        @test run["t"].dimension_names == ("lon", "lat", "time") && run["t"].chunks == (4, 2, 1)
        @test run["land"][4, 3] == 1 && run["land"].chunks == (2, 3)
        @test TimeUnits(run["time"]).calendar == "noleap"
        @test occursin(r"\n  p +Float64 \(lon, lat, time\)\n", repr("text/plain", run))
    end

    whole = cat(field.(1:3)...; dims=3)
    @testset "$labels" for (labels, index) in Any[
        () => (:, :, :),
        ("time" => 30, :lat => 0.1, "lon" => 180) => (3, 2, 2),
        ("lon" => [270, 0], "time" => "2000-03-02") => ([4, 1], :, 3),
        ("time" => [Date(2000, 1, 31)],) => (:, :, 2:2),
        ("lat" => Between(-90, 1), "lon" => Between(100, nothing)) => (3:4, [3, 2], :),
        ("time" => Between("2000-01", "2000-01"),) => (:, :, 1:2),
        ("time" => Between(DateTime(2000, 2), nothing),) => (:, :, 3:3),
        ("lat" => Nearest(50), "lon" => Nearest([100, 1]; tolerance=10)) => ([2, 1], 1, :),
        ("time" => Positions(3), "lon" => Positions(4:-2:1)) => (4:-2:1, :, 3),
    ]
        @test read(run, "t", labels...) == whole[index...]
    end

    @testset "types, dates, positions and memory" begin
        @test read(run, "t") isa Array{Float32,3} && read(run, "t", Int) isa Array{Int,3}
        @test read(run, "height") === 2.0
        @test read(run, "time", String, "time" => Positions(2)) == "2000-01-31T00:00:00"
        @test read(run, "time", DateTime) == [DateTime(2000), DateTime(2000, 1, 31), DateTime(2000, 3, 2)]
        @test read(run, "time", CalendarDate, "time" => 60) == CalendarDate(2000, 3, 2)
        @test read(run, "station") == ["Oslo", "Quito"]
        @test positions(run, "lat" => Nearest(-50)) == 3
        @test positions(run, "station" => ["Quito", "Oslo"]) == [2, 1]
        halo = zeros(6, 5)
        read!(run, "t", view(halo, 2:5, 4:-1:2), "time" => 0)
        @test halo[2:5, 4:-1:2] == field(1) && sum(halo) == sum(field(1))
    end

    @testset "bad labels" begin
        @test status(() -> read(run, "t", "lat" => 1)) == :not_found
        @test status(() -> read(run, "t", "lat" => Nearest(30; tolerance=1))) == :not_found
        @test status(() -> read(run, "t", "depth" => 1)) == :not_found
        @test status(() -> read(run, "snow")) == :not_found
        @test_throws ArgumentError read(run, "t", "lat" => Positions(0))
        @test_throws ArgumentError read(run, "t", "lat" => 60, :lat => -60)
        @test_throws ArgumentError read(run, "t", "lat" => [60, "north"])
        @test_throws ArgumentError read(run, "t", "lat" => (60, -60))
        @test_throws DimensionMismatch read!(run, "t", zeros(3, 4), "time" => 0)
        @test status(() -> write(run, "t", field(1)', "time" => 0)) == :invalid_argument
        @test_throws InexactError write(run, "land", 0.5, "lon" => 0, "lat" => 60)
    end

    @testset "packing, strings and several variables" begin
        at = "time" => 0, "lat" => 60
        write(run, "p", [1.5, NaN, 2.1, 0], at...)
        @test read(run, "p", at...; raw=true) == Int16[3, -1, 4, 0]
        @test isequal(read(run, ["p", "t"], at...), [[1.5, NaN, 2, 0] field(1)[:, 1]])
        write(run, ["t", "p"], [7, 8], at..., "lon" => 0)
        @test (run["t"][1], run["p"][1]) == (7, 16)
        write(run, "notes/sky", "fog", "station" => "Quito", "time" => 30)
        @test read(run, "notes/sky") == ["" "" ""; "" "fog" ""]
    end

    @testset "steps" begin
        begin_steps!(run, [CalendarDate(2000, 4), CalendarDate(2000, 5)])
        write(run, "t", cat(field(4), field(5); dims=3))
        @test run.steps == 3 && commit!(run).steps == 5
        @test run["time"][4:5] == [90, 120] && run["t"][:, :, 5] == field(5)
        @test status(() -> begin_step!(run, 1)) == :invalid_argument
        @test truncate(run, 2).steps == 2
        in_memory(other -> append!(run, run_steps!(create_dataset(other, weather()), 7:7)))
        @test read(run, "t", "time" => 180) == field(7)
        merge!(run, add_variable!(ZarrSchema(), "snow", Float32, "time"; keep_bits=4))
        @test all(isnan, read(run, "snow"))
        close(run)
        @test status(() -> create_dataset(store, weather())) == :exists
        @test create_dataset(resumed -> refresh!(resumed).steps, store, weather(); exist_ok=true) == 3
    end

    @testset "a step that is left open is reported, but hides no exception" begin
        @test status(() -> open_dataset(run -> begin_step!(run, 500), store)) == :invalid_argument
        @test_logs (:warn, r"Closing failed too") @test_throws "diverged" open_dataset(store) do run
            begin_step!(run, 500)
            error("diverged")
        end
        @test open_dataset(store).steps == 3
    end
end

@testset "a schema from JSON, and steps without labels" begin
    declared = (dimensions=(n=(grows=true,),), variables=(v=(type="int32", dimensions=["n"]),))
    in_memory() do store
        run = set_growing!(create_dataset(store, "run", ZarrSchema(declared)), "n")
        write(begin_steps!(run; count=2), "v", [1, 2])
        write(begin_step!(run), "v", 3)
        @test read(commit!(run), "v") == store["run/v"] == [1, 2, 3]
    end
    @test status(() -> ZarrSchema("{\"dimension\": 1}")) == :invalid_argument
end

@testset "a coordinate of datetime64" begin
    in_memory() do store
        data = create_dataset(store, add_axis!(ZarrSchema(), "day", [Date(2000), Date(2001)]))
        @test read(data, "day") == [Date(2000), Date(2001)]
        @test positions(data, "day" => Date(2001)) == 2
    end
end

@testset "large integers and periods select exactly" begin
    big = 1_700_000_000_000_000_000
    schema = ZarrSchema()
    add_axis!(schema, "id", big .+ (0:2))
    add_variable!(schema, "twin", Int64, ("id",); missing_value=-1, values=[big + 1, big + 2, -1])
    add_axis!(schema, "window", Hour.([1, 24]))
    add_dimension!(schema, "lead", Inf)
    add_coordinate!(schema, "lead", Int32; attrs=(units="minutes",))
    in_memory() do store
        run = create_dataset(store, schema)
        begin_step!(run, Hour(-1))
        begin_steps!(run, [Hour(1) + Minute(30), Hour(6), TimeDelta64{:D}(1)])
        commit!(run)
        @test positions(run, "id" => Between(big + 1, nothing)) == [2, 3]
        @test read(run, "twin", Int64, "id" => Between(nothing, big + 1)) == [big + 1, big + 2]
        @test_throws InexactError read(run, "twin", Int64)
        write(run, "twin", Any[big + 3], "id" => big)
        @test read(run, "twin", Int64, "id" => big) == big + 3
        @test positions(run, "window" => Day(1)) == 2
        @test positions(run, "lead" => Between(Week(1), Second(5401))) == [4, 3]
        @test positions(run, "lead" => Nearest(Hour(7); tolerance=Minute(60))) == 3
        truncate_after!(run, Hour(6))
        @test read(run, "lead", Second) == Minute.([-60, 90, 360])
        @test read(run, "window", Minute) == Hour.([1, 24])
        @test status(() -> read(run, "lead", Hour)) != :ok
        close(run)
    end
end
