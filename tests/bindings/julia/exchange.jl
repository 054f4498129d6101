# Checks what Python wrote to theirs*.zarr, and writes the same values to ours*.zarr.
using Dates, LibZarr, Test

const GRID = [100k + 10j + i for i in 0:3, j in 0:2, k in 0:1]
const VALUES = Dict(
    "bool" => isodd.(GRID),
    "int16" => Int16.(-GRID),
    "uint64" => typemax(UInt64) .- UInt64.(GRID),
    "float16" => Float16.(GRID ./ 4),
    "float64" => GRID ./ 3,
    "complex64" => ComplexF32.(GRID .* (1 - 2im)),
    "string" => ["", "é🌍"],
    "fixed" => ["a", "é🌍"],
    "bytes" => [[0x00, 0xff], UInt8[]],
    "dates" => [DateTime64{:s}(DateTime(2000, 3, 1, 12)), DateTime64{:s}(typemin(Int64))],
    "periods" => TimeDelta64{:ms}.([Second(2), Millisecond(-1)]),
    "struct" => [(id=Int8(1), depth=2.5), (id=Int8(-3), depth=4.0)],
)
const ATTRS = Dict("text" => "é\n", "nested" => Dict("list" => Any[1, 2.5, nothing, true]), "big" => typemax(UInt64))

@testset "arrays of format $format" for format in 2:3
    zarr_open("theirs$format.zarr") do store
        @test store.attrs == ATTRS
        @test issetequal(keys(store), keys(VALUES))
        for (name, values) in VALUES
            @test eltype(store[name]) == eltype(values)
            @test Array(store[name]) == values
        end
    end
    zarr_open("ours$format.zarr", "w") do store
        create_group(store; format, attrs=ATTRS)
        for (name, values) in VALUES
            type, chunks = name == "fixed" ? "U2" : eltype(values), cld.(size(values), 2)
            copyto!(create_array(store, name, type, size(values); chunks, codec="zstd"), values)
        end
    end
end

@testset "datasets" begin
    rain = replace(GRID ./ 2, 0.5 => NaN)
    zarr_open("theirs.zarr") do store
        data = open_dataset(store)
        @test isequal(read(data, "rain"), rain)
        @test read(data, "time", DateTime) == [DateTime(2000, 2, 28), DateTime(2000, 2, 29, 12)]
        @test read(data, "rain", "time" => "2000-02-29 12:00", "lat" => 30, "lon" => Between(90, 180)) == [60.5, 61]
    end

    schema = ZarrSchema()
    add_axis!(schema, "lon", 0:90:270)
    add_axis!(schema, "lat", -30:30:30)
    add_time!(add_dimension!(schema, "time", Inf), "time", "hours since 2000-01-01")
    add_variable!(schema, "rain", Int16, ("lon", "lat", "time"); missing_value=-1, attrs=(scale_factor=0.5,))
    zarr_open("ours.zarr", "w") do store
        data = begin_steps!(create_dataset(store, schema), [DateTime(2000, 2, 28), DateTime(2000, 2, 29, 12)])
        write(data, "rain", rain)
        commit!(data)
    end
end
