# Functions that would index each element, and decode a chunk for each. Here they read all values first.

# Base has methods for any vector, which would be ambiguous with one for any stored array.
for name in (:cumsum, :cumprod, :reverse, :sortperm), T in (Stored, Stored{<:Any,1})
    @eval Base.$name(x::$T; settings...) = $name(Array(x); settings...)
end

Base.accumulate(op, x::Stored; settings...) = accumulate(op, Array(x); settings...)
Base.mapslices(f, x::Stored; dims) = mapslices(f, Array(x); dims)
Base.map!(f, out::Array, x::Stored) = map!(f, out, Array(x))
Base.permutedims(x::Stored, order) = permutedims(Array(x), order)
Base.replace(x::Stored, changes::Pair...; settings...) = replace(Array(x), changes...; settings...)

for name in (:findmax, :findmin)
    @eval Base.$name(f, x::Stored; dims=:) =
        dims isa Colon ? @invoke($name(f, x::AbstractArray)) : $name(f, Array(x); dims)
    @eval Base.$name(x::Stored; dims=:) = $name(identity, x; dims)
end

for A in (Stored{<:Any,2}, Matrix), B in (Stored{<:Any,1}, Stored{<:Any,2}, Vector, Matrix)
    A <: Array && B <: Array || @eval Base.:*(a::$A, b::$B) = in_memory(a) * in_memory(b)
end

const Transposed = Union{Adjoint{<:Any,<:Stored},Transpose{<:Any,<:Stored}}

for (Wrapper, wrap) in (Adjoint => adjoint, Transpose => transpose)
    @eval in_memory(x::$Wrapper{<:Any,<:Stored}) = $wrap(Array(parent(x)))
    @eval Base.copy(x::$Wrapper{<:Any,<:Stored{<:Any,2}}) = copy(in_memory(x))
end

Base.broadcastable(x::Transposed) = in_memory(x)

# Base asks for this before it loops over a source: in `cat`, in an assignment to an `Array`, and elsewhere.
Base.unalias(target, x::Union{Stored,Transposed}) = in_memory(x)
