# Results that come through `out`, and lists with an entry for each axis.

const Name = Union{AbstractString,Symbol}

function get_value(::Type{T}, call, arguments...) where {T}
    out = Ref{T}()
    call(arguments..., out)
    return out[]
end

get_text(call, arguments...) = temporary(unsafe_string, UInt8, call, C.zarr_free, arguments...)

function get_names(call, arguments...)
    return temporary(C.zarr_names, call, C.zarr_names_free, arguments...) do names
        String[unsafe_string(C.zarr_names_at(names, i - 1)) for i in 1:Int(C.zarr_names_count(names))]
    end
end

function copy_bytes(pointer::Ptr, count::Integer)
    bytes = Vector{UInt8}(undef, count)
    GC.@preserve bytes unsafe_copyto!(Base.pointer(bytes), Ptr{UInt8}(pointer), count)
    return bytes
end

function get_bytes(call, arguments...)
    count = Ref{Csize_t}()
    fetch = out -> call(arguments..., out, count)
    return temporary(pointer -> copy_bytes(pointer, count[]), Cvoid, fetch, C.zarr_free)
end

as_bytes(bytes::AbstractVector{UInt8}) = convert(Vector{UInt8}, bytes)
as_bytes(text::AbstractString) = Vector{UInt8}(String(text))

"Gets one value for each axis, in Julia's order."
function get_dims(::Val{N}, call, arguments...) where {N}
    out = Ref{NTuple{N,Int64}}()
    GC.@preserve out call(arguments..., N, Ptr{Int64}(pointer_from_objref(out)))
    return reverse(out[])
end

"Lengths in C's order. A colon takes a whole axis."
c_lengths(lengths) = reverse!(Int64[c_length(each) for each in lengths])
c_lengths(length::Union{Number,Colon}) = c_lengths((length,))
c_length(::Colon) = -1
c_length(length::Integer) = length >= 0 ? length : throw(ArgumentError("a length cannot be $length"))
c_length(other) = throw(ArgumentError("a length must be an integer, not $(repr(other))"))

"Names of axes in C's order."
c_names(names) = reverse!(String[String(something(name, "")) for name in names])
c_names(name::Name) = [String(name)]

function c_axis(dim::Integer, rank::Integer)
    1 <= dim <= rank || throw(ArgumentError("an array with $rank dimensions has no dimension $dim"))
    return rank - dim
end
