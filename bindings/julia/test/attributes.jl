in_memory() do store
    attrs = create_group(store).attrs

    @testset "a value comes back as $(repr(expected))" for (given, expected) in Any[
        "a \"b\" \\ \n\0 é 🌍" => "a \"b\" \\ \n\0 é 🌍",
        "\ud800" => "\ud800",
        :name => "name",
        true => true,
        Int8(-3) => -3,
        typemax(UInt64) => typemax(UInt64),
        big(10)^30 => big(10)^30,
        2.0 => 2.0,
        0.1f0 => Float64(0.1f0),
        5e-324 => 5e-324,
        [NaN, Inf, -Inf, -0.0] => [NaN, Inf, -Inf, -0.0],
        nothing => nothing,
        ("a", "b") => ["a", "b"],
        1:3 => [1, 2, 3],
        [1 2; 3 4] => Any[[1, 3], [2, 4]],
        Int[] => Any[],
        Date(2000, 1, 2) => "2000-01-02",
        (a=Any[1, "x", (;)], b=Dict(:c => 1.5)) => Dict("a" => Any[1, "x", Dict()], "b" => Dict("c" => 1.5)),
    ]
        attrs["key"] = given
        @test isequal(attrs["key"], expected)
        @test typeof(attrs["key"]) == typeof(expected) || expected isa Dict
    end

    @testset "they are a dictionary, in the stored order" begin
        merge!(empty!(attrs), (z=1, a=2))
        attrs["odd\0key"] = 3
        @test collect(attrs) == ["z" => 1, "a" => 2, "odd\0key" => 3]
        @test attrs["odd\0key"] == 3 && attrs[:z] == 1
        @test copy(delete!(attrs, "z")) == Dict("a" => 2, "odd\0key" => 3) == store.attrs
        @test get!(attrs, "new", 4) == 4 && haskey(attrs, "new")
        @test pop!(attrs, "new") == 4 && pop!(attrs, "new", 5) == get(() -> 5, attrs, "new") == 5
        @test get(() -> 5, store, "absent") == 5 && get(() -> 5, attrs, "a") == 2
        @test_throws KeyError pop!(attrs, "z")
        @test_throws KeyError attrs["z"]
    end

    @testset "escapes and numbers from other writers" begin
        store.raw["g/.zgroup"] = """{"zarr_format": 2}"""
        store.raw["g/.zattrs"] = raw"""{"s": "\ud83c\udf0d\/\t\u00e9", "n": [1E2, -1e-400]}"""
        @test isequal(copy(store["g"].attrs), Dict("s" => "🌍/\té", "n" => [100.0, -0.0]))
    end

    @testset "what JSON cannot hold is refused" begin
        cycle = Any[]
        for value in (1 + 2im, Dict(1 => 2), "\xff", push!(cycle, cycle))
            @test_throws ArgumentError attrs["bad"] = value
        end
        @test !haskey(attrs, "bad")
    end
end
