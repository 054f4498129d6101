# Between Julia's element types and the library's.

# Julia's type, the zarr_dtype, the name, and NumPy's code.
const NUMBERS = [
    (Bool, C.ZARR_BOOL, "bool", "b1"),
    (Int8, C.ZARR_INT8, "int8", "i1"),
    (Int16, C.ZARR_INT16, "int16", "i2"),
    (Int32, C.ZARR_INT32, "int32", "i4"),
    (Int64, C.ZARR_INT64, "int64", "i8"),
    (UInt8, C.ZARR_UINT8, "uint8", "u1"),
    (UInt16, C.ZARR_UINT16, "uint16", "u2"),
    (UInt32, C.ZARR_UINT32, "uint32", "u4"),
    (UInt64, C.ZARR_UINT64, "uint64", "u8"),
    (Float16, C.ZARR_FLOAT16, "float16", "f2"),
    (Float32, C.ZARR_FLOAT32, "float32", "f4"),
    (Float64, C.ZARR_FLOAT64, "float64", "f8"),
    (ComplexF32, C.ZARR_COMPLEX64, "complex64", "c8"),
    (ComplexF64, C.ZARR_COMPLEX128, "complex128", "c16"),
]

const NativeNumber = Union{first.(NUMBERS)...}
const Bytes = Vector{UInt8}

"Elements of any length, which move as offsets and data."
const Stringlike = Union{String,Bytes}

"The zarr_dtype of memory that holds this type."
memory_type(::Type) = C.ZARR_STORED
for (T, code) in NUMBERS
    @eval memory_type(::Type{$T}) = $code
end

"The type for a zarr_dtype, or `nothing` if that is no number. A Float32 holds every bfloat16."
function number_type(code::Integer)
    row = findfirst(row -> row[2] == code, NUMBERS)
    return code == C.ZARR_BFLOAT16 ? Float32 : isnothing(row) ? nothing : NUMBERS[row][1]
end

"The element type for a name as zarr_builder_set_data_type() takes it."
function element_type(name::AbstractString)
    startswith(name, '[') && return struct_type(parse_json(String(name)))
    name == "bytes" && return Bytes
    # The library holds a small type, such as float8_e4m3, in the ordinary one that has all its values.
    (name == "bfloat16" || occursin(r"^float[468]_", name)) && return Float32
    startswith(name, "complex_") && return ComplexF32
    occursin(r"^u?int[24]$", name) && return startswith(name, 'u') ? UInt8 : Int8
    (name == "string" || occursin(r"^[<>|=]?[SU]\d+$", name)) && return String
    return field_type(name)
end

"As `element_type`, for a value of fixed width that is not converted."
function field_type(name::AbstractString)
    code = lstrip(in("<>|="), name)
    row = findfirst(row -> code == row[3] || code == row[4], NUMBERS)
    isnothing(row) || return NUMBERS[row][1]
    code == "bfloat16" && return NTuple{2,UInt8}
    if (fixed = match(r"^([SUV])(\d+)$", code)) !== nothing
        return NTuple{parse(Int, fixed[2]),fixed[1] == "U" ? UInt32 : UInt8}
    elseif (time = match(r"^(datetime64|M8|timedelta64|m8)(?:\[(.+)\])?$", code)) !== nothing
        unit = Symbol(something(time[2], "generic"))
        return time[1] in ("datetime64", "M8") ? DateTime64{unit} : TimeDelta64{unit}
    end
    throw(ArgumentError("Julia has no element type for $(repr(name))"))
end

"The name that zarr_builder_set_data_type() takes."
type_name(name::AbstractString) = String(name)

function type_name(@nospecialize(T::Type))
    T <: AbstractString && return "string"
    T <: AbstractVector{UInt8} && return "bytes"
    description = describe(T)
    return description isa String ? description : json(description)
end

"NumPy's description of a type of fixed width."
function describe(@nospecialize(T::Type))
    row = findfirst(row -> row[1] === T, NUMBERS)
    isnothing(row) || return "<" * NUMBERS[row][4]
    if isconcretetype(T)
        T === DateTime && return "<M8[ms]"
        T === Date && return "<M8[D]"
        T <: Period && return "<m8[$(unit_of(T))]"
        T <: Ticks && return "<$(T <: DateTime64 ? 'M' : 'm')8[$(only(T.parameters))]"
        T <: Tuple{UInt8,Vararg{UInt8}} && return "|V$(fieldcount(T))"
        T <: NamedTuple && return describe_fields(T)
    end
    throw(ArgumentError("Zarr has no element type for $T"))
end

"""
Whether the library may convert `From` to `To`. It would cut a fraction off on the way to an integer, where
Julia throws, so those conversions are left to Julia.
"""
converts(::Type{To}, ::Type{From}) where {To,From} =
    To === From || (is_native(To) && is_native(From) && !(To <: Integer))

is_native(::Type{T}) where {T} = memory_type(T) != C.ZARR_STORED

"Numbers of a type that the library knows, for where it alone knows the type that they must become."
function native_numbers(values::AbstractArray)
    is_native(eltype(values)) && return convert(Array, values)
    all(value -> value isa Number, values) ||
        throw(ArgumentError("expected only numbers, or only strings and dates, not $(eltype(values))"))
    all(value -> value isa Integer || (isinteger(value) && isreal(value) && abs(value) < 2.0^63), values) &&
        return Array{any(value -> real(value) < 0, values) ? Int64 : UInt64}(values)
    return Array{all(isreal, values) ? Float64 : ComplexF64}(values)
end

is_textual(values::AbstractArray) =
    eltype(values) <: Textual || (!isempty(values) && all(value -> value isa Textual, values))

"The type and the memory of one label, or NULL for `nothing`."
c_label(::Nothing) = C.ZARR_STRING, C_NULL
c_label(label::Textual) = C.ZARR_STRING, push!(Bytes(without_nul(as_text(label))), 0)
c_label(label::Number) = (number = native_numbers([label]); (memory_type(eltype(number)), number))

without_nul(text::String) = '\0' in text ? throw(ArgumentError("$(repr(text)) holds a NUL character")) : text

as_texts(values::AbstractArray) = vec(String[as_text(value) for value in values])

"A single value as an array without axes."
as_array(values::AbstractArray) = values
as_array(value) = fill(value)
