# Handing Julia's arrays to the library: in place where it can address them, and otherwise as a copy.

"Memory as the library takes it. As an argument of a call, it keeps its owner alive."
struct Buffer
    owner::Any
    type::Int32
    pointer::Ptr{Cvoid}
    bytes::Int
    strides::Vector{Int64}  # in bytes, and in C's order
    offset::Int             # of the first element
    is_dense::Bool
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, buffer::Buffer) = buffer.pointer

"The last three arguments of a call that moves elements."
arguments(buffer::Buffer) = buffer.type, buffer, buffer.bytes

"The last arguments of a call that also takes the shape, given in Julia's order, and the strides."
strided_arguments(buffer::Buffer, dims::Vector{Int}) =
    length(dims), reverse(dims), buffer.strides, buffer.offset, arguments(buffer)...

dense_strides(width::Int, counts::Vector{Int}) = Int[width * prod(counts[1:i-1]) for i in eachindex(counts)]

function Buffer(owner, type, first::Ptr, width::Int, counts::Vector{Int}, strides=dense_strides(width, counts))
    0 in counts && return Buffer(owner, type, first, 0, reverse(strides), 0, true)
    reaches = Int[(count - 1) * stride for (count, stride) in zip(counts, strides)]
    offset = -sum(reach -> min(reach, 0), reaches; init=0)
    bytes = sum(abs, reaches; init=0) + width
    dense = dense_strides(width, counts)
    is_dense = all(i -> counts[i] == 1 || strides[i] == dense[i], eachindex(counts))
    return Buffer(owner, type, first - offset, bytes, reverse(strides), offset, is_dense)
end

"""
For each axis of `a`, the axis of `b` that it stands for, or 0 if its length is 1. It is `nothing` unless the
two shapes are the same apart from such axes.
"""
function matching_axes(a::Vector{Int}, b::Vector{Int})
    in_a, in_b = findall(!=(1), a), findall(!=(1), b)
    a[in_a] == b[in_b] || return nothing
    matches = zeros(Int, length(a))
    matches[in_a] = in_b
    return matches
end

dims_of(values::AbstractArray) = collect(Int, size(values))

"""
Describes `values` with an axis for each of `counts`, or gives `nothing` if strides cannot. If `counts` is
`nothing`, the call takes no strides.
"""
in_place(::AbstractArray, counts) = nothing

function in_place(values::StridedArray{T}, counts) where {T}
    dims, width = dims_of(values), Base.elsize(values)
    place = values, memory_type(T), pointer(values), Base.elsize(Vector{T})
    steps = Int[stride * width for stride in strides(values)]
    own = Buffer(place..., dims, steps)
    isnothing(counts) && return own.is_dense ? own : nothing
    own.is_dense && return Buffer(place..., counts)
    matches = matching_axes(counts, dims)
    return isnothing(matches) ? nothing : Buffer(place..., counts, Int[i == 0 ? 0 : steps[i] for i in matches])
end

function packed_buffer(packed::Bytes, T::Type, values::AbstractArray, counts)
    return Buffer(packed, C.ZARR_STORED, pointer(packed), packed_bytes(T), something(counts, dims_of(values)))
end

"A buffer with `values`, for something that holds elements of type `T`."
function outgoing(::Type{T}, values::AbstractArray{S}, counts=nothing) where {T,S}
    is_padded(T) && return packed_buffer(pack_structs(convert(Array{T}, values)), T, values, counts)
    converts(T, S) || return in_place(Array{T}(values), counts)
    return @something(in_place(values, counts), in_place(Array{S}(values), counts))
end

"Has `fill(buffer)` give elements of type `T` to `out`."
function receive!(fill, out::AbstractArray{S}, ::Type{T}, counts=nothing) where {S,T}
    if is_padded(T)
        packed = Bytes(undef, packed_bytes(T) * length(out))
        fill(packed_buffer(packed, T, out, counts))
        return copyto!(out, unpack_structs!(Array{T}(undef, size(out)), packed))
    end
    buffer = converts(S, T) ? in_place(out, counts) : nothing
    isnothing(buffer) || return (fill(buffer); out)
    copy = Array{converts(S, T) ? S : T}(undef, size(out))
    fill(in_place(copy, counts))
    return copyto!(out, copy)
end

"As in an assignment to an `Array`, axes of length 1 do not count, and a vector fits any shape of its length."
function check_fit(given::Dims, wanted::Dims)
    a, b = filter(!=(1), collect(Int, given)), filter(!=(1), collect(Int, wanted))
    is_flat = length(given) == 1 || length(wanted) == 1
    a == b || (is_flat && prod(a) == prod(b)) ||
        throw(DimensionMismatch("values of size $given do not fit a selection of size $wanted"))
    return
end
