const SAMPLE = Float32[1 4; 2 5; 3 6]

function with_grid(schema=ZarrSchema())
    add_dimension!(schema, "x", 3)
    add_axis!(schema, "y", [10, 20])
    add_dimension!(schema, "time", Inf)
    return add_time!(schema, "time", "hours since 2000-01-01")
end

@testset "samples may have any type and strides, and be missing" begin
    schema = add_field!(with_grid(), "tas", Float32, ("x", "y"); attrs=(units="K",))
    add_stream!(schema, "quarter"; every=Hour(6))
    add_statistic!(schema, "quarter/tas"; from="tas", method=:mean, least_valid=0.8, attrs=(long_name="warmth",))
    halo = fill(1f9, 5, 4)
    halo[2:4, 2:3] = SAMPLE
    gaps(least) = [value < least ? missing : value for value in SAMPLE]
    samples = [view(halo, 2:4, 2:3), Int16.(SAMPLE), permutedims(SAMPLE)', 1:6, gaps(2), gaps(3) .+ 30]
    in_memory() do store
        create_dataset(store, schema) do run
            for (i, values) in enumerate(samples)
                advance!(run, i - 1; step=1)
                @test status(() -> sample!(run, "tas", permutedims(SAMPLE))) == :invalid_argument
                sample!(run, "tas", values)
            end
        end
        stored = open_dataset(store, "quarter")
        @test isequal(vec(read(stored, "tas")), [NaN, 2, 8, 9, 10, 11])
        @test (stored["tas"].attrs["units"], stored["tas"].attrs["long_name"]) == ("K", "warmth")
    end
end

@testset "a run from a file resumes at a checkpoint and ends" begin
    file = joinpath(mktempdir(), "output.json")
    @test status(() -> ZarrSchema(; file)) == :not_found
    write(file, """{"streams": {"day": {"every": "day", "statistics": {"pr": {"from": "pr", "method": "sum"}}}}}""")
    @test_throws ArgumentError ZarrSchema("{}"; file)
    schema = add_field!(with_grid(ZarrSchema(; file)), "pr", Float32)
    in_memory() do store
        create_dataset(store, schema) do run
            for hour in (0, 6, 12)
                checkpoint!(sample!(advance!(run, hour; step=6), "pr", 1); keep=2)
            end
            @test run.checkpoints == ["2000-01-01T12:00:00", "2000-01-01T18:00:00"]
        end
        create_dataset(store, schema; exist_ok=true) do run
            sample!(advance!(run, 12), "pr", 10)
            end_periods!(sample!(advance!(run, 18), "pr", missing))
        end
        @test read(open_dataset(store, "day"), "pr") == [12]
    end
end

@testset "forcing takes its settings, labels and views" begin
    sst = in_memory() do store
        input = create_dataset(store, add_variable!(with_grid(), "sst", Float32, ("x", "y", "time")))
        write(begin_steps!(input, [0, 12]), "sst", [SAMPLE;;; SAMPLE .+ 12])
        commit!(input)

        sst = open_forcing(input, "sst")
        @test read(sst, 3)::Matrix{Float64} == SAMPLE .+ 3
        halo = zeros(Float32, 5, 4)
        read!(sst, 6, view(halo, 2:4, 2:3))
        @test halo[2:4, 2:3] == SAMPLE .+ 6 && count(!=(0), halo) == 6
        @test read(sst, 3, Union{Missing,Float32}) == SAMPLE .+ 3
        @test_throws DimensionMismatch read!(sst, 6, halo)
        @test status(() -> read(sst, 13)) == :out_of_range

        settings = (method=:nearest, cycle="day", units="days since 2021-01-01", calendar="noleap")
        @test open_forcing(north -> read(north, 3.4), input, "sst", "y" => 20; settings...) == [16, 17, 18]
        @test open_forcing(cell -> read(cell, 3), input, "sst", "y" => 20, "x" => Positions(1)) === 7.0
        sst
    end
    @test !isopen(sst)
end
