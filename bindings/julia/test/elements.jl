in_memory() do store
    @testset "$name is stored as its bytes" for (name, values) in Any[
        "bool" => [true, false],
        "int8" => Int8[-128, 127],
        "int16" => Int16[-2, 300],
        "int32" => Int32[-2, 70000],
        "int64" => [typemin(Int64), 1],
        "uint8" => UInt8[255, 1],
        "uint16" => UInt16[65535, 1],
        "uint32" => UInt32[2^32-1, 1],
        "uint64" => [typemax(UInt64), 0x1],
        "float16" => Float16[1.5, -Inf],
        "float32" => Float32[0.1, NaN],
        "float64" => [0.1, -0.0],
        "complex64" => ComplexF32[1+2im, -3im],
        "complex128" => [0.1 + 2im, -3im],
        "V2" => [(0x01, 0x02), (0x00, 0xff)],
        "datetime64[10ms]" => DateTime64{Symbol("10ms")}.([1, typemin(Int64)]),
    ]
        array = create_array(store, name, values; codec="none")
        @test array.data_type == name
        @test eltype(array) == eltype(values)
        @test read_encoded(array, 1) == reinterpret(UInt8, values)
        @test isequal(array[:], values)
    end

    @testset "a small type is an ordinary one" begin
        for (name, T, code) in (("float8_e4m3", Float32, 0xc0), ("int4", Int8, 0x0e))
            array = create_array(store, name, name, 1; codec="none")
            array[1] = -2
            @test array[:] isa Vector{T} && array[:] == [-2]
            @test read_encoded(array, 1) == [code]
        end
    end

    @testset "bfloat16 is a Float32" begin
        array = create_array(store, "b", "bfloat16", 2; codec="none", fill_value=2)
        array[1] = 1.5
        @test array[:] isa Vector{Float32} && array[:] == [1.5, 2]
        @test read_encoded(array, 1) == [0xc0, 0x3f, 0x00, 0x40]
    end

    @testset "strings as $type" for type in (String, "U4", "S8")
        array = create_array(store, "text $type", type, 2, 2; fill_value="-")
        array[:, 1] = ["é🌍", ""]
        array[2, 2] = SubString("abc", 2)
        append!(array, ["x", "y"])
        @test array[:, :] == ["é🌍" "-" "x"; "" "bc" "y"]
        @test array.fill_value == "-"
        @test fill!(view(array, 1, :), "z") == ["z", "z", "z"]
        @test status(() -> array[1] = "far too long") == (type === String ? :ok : :out_of_range)
        @test_throws MethodError array[1] = 1
    end

    @testset "bytes" begin
        array = create_array(store, "bytes", Vector{UInt8}, 3; fill_value=[0x07])
        array[1] = [0x00, 0xff]
        array[2:2] = [UInt8[]]
        @test push!(array, b"ab")[:] == [[0x00, 0xff], UInt8[], [0x07], b"ab"]
    end

    @testset "a struct is a named tuple, packed in the store" begin
        T = @NamedTuple{id::Int8, at::NTuple{2,Int16}, more::@NamedTuple{ok::Bool, t::DateTime64{:s}}}
        value = (id=1, at=(2, 3), more=(ok=true, t=DateTime(1970, 1, 1, 0, 0, 4)))
        other = (id=9, at=(8, 7), more=(ok=false, t=DateTime(1970)))
        array = create_array(zarr_open("memory://", "w"), "", T, 2; codec="none", fill_value=other, format=2)
        array[1] = value
        @test eltype(array) == T
        @test read_encoded(array, 1)[1:14] == UInt8[1, 2, 0, 3, 0, 1, 4, 0, 0, 0, 0, 0, 0, 0]
        @test array[2:-1:1] == [other, value] && array.fill_value == other
        @test fill!(array, value)[:] == [value, value]
    end

    @testset "numbers convert as in Julia" begin
        array = create_array(store, "converted", Int8, 2)
        array[:] = Any[2.0, 6 // 2]
        @test Array{Float64}(array) == [2, 3]
        @test_throws InexactError array[1] = 1.5
        @test_throws InexactError array[:] = [1, 300]
        @test_throws InexactError Array{Int}(store["float64"])
        @test_throws InexactError create_array(store, "cut", Int, 1; fill_value=0.5)
        @test status(() -> store["float32"][1] = 1e300) == :out_of_range
        @test array == [2, 3]
        @test_throws "no element type for Any" create_array(store, "any", Any, 1)
    end
end
