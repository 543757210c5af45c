namespace BattleSync.Wire;

/// <summary>Something that travels as a run of fields.</summary>
internal abstract record Record
{
    /// <summary>Shows each field to a visitor, in the order of the wire.</summary>
    internal abstract void Walk(IFieldVisitor visitor);
}

/// <summary>A record that travels by itself, behind the number of its type.</summary>
internal abstract record Message : Record
{
    internal abstract byte TypeNumber { get; }
}

/// <summary>A message that makes a request or answers one.</summary>
internal abstract record Numbered : Message
{
    public uint Request;
}
