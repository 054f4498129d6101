# Structs as named tuples. The library packs their fields, and Julia aligns them.

function struct_type(fields::Vector)
    return NamedTuple{Tuple(Symbol(field[1]) for field in fields),Tuple{map(shaped_type, fields)...}}
end

function shaped_type(field::Vector)
    T = field[2] isa String ? field_type(field[2]) : struct_type(field[2])
    return foldr((length, Inner) -> NTuple{length,Inner}, get(field, 3, Int[]); init=T)
end

function describe_fields(@nospecialize(T::Type))
    return map(collect(fieldnames(T)), collect(fieldtypes(T))) do name, Field
        shape = Int[]
        while Field <: Tuple && fieldcount(Field) > 0 && allequal(fieldtypes(Field))
            push!(shape, fieldcount(Field))
            Field = fieldtype(Field, 1)
        end
        isempty(shape) ? (name, describe(Field)) : (name, describe(Field), shape)
    end
end

"The bytes of a `T` that are not padding, as ranges from 0."
function used_bytes(@nospecialize(T::Type), offset::Int=0, spans=UnitRange{Int}[])
    if T <: Union{Tuple,NamedTuple}
        for i in 1:fieldcount(T)
            used_bytes(fieldtype(T, i), offset + Int(fieldoffset(T, i)), spans)
        end
    elseif !isempty(spans) && last(spans[end]) + 1 == offset
        spans[end] = first(spans[end]):offset+sizeof(T)-1
    else
        push!(spans, offset:offset+sizeof(T)-1)
    end
    return spans
end

packed_bytes(T::Type) = sum(length, used_bytes(T); init=0)
is_padded(::Type{T}) where {T} = T <: NamedTuple && packed_bytes(T) != Base.elsize(Vector{T})

"Calls `copy(aligned, packed, bytes)` with the two addresses of each run of fields."
function each_field(copy, values::Array{T}, packed::Bytes) where {T}
    spans = used_bytes(T)
    GC.@preserve values packed begin
        at = pointer(packed)
        for i in eachindex(values), span in spans
            copy(Ptr{UInt8}(pointer(values, i)) + first(span), at, length(span))
            at += length(span)
        end
    end
end

function pack_structs(values::Array{T}) where {T}
    packed = Bytes(undef, packed_bytes(T) * length(values))
    each_field((aligned, at, bytes) -> unsafe_copyto!(at, aligned, bytes), values, packed)
    return packed
end

unpack_structs!(values::Array, packed::Bytes) = (each_field(unsafe_copyto!, values, packed); values)
