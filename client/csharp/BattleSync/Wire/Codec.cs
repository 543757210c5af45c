namespace BattleSync.Wire;

/// <summary>Encodes and decodes messages, for one thread at a time.</summary>
internal sealed class Codec
{
    private readonly FieldWriter writer = new();
    private readonly FieldReader reader = new();

    /// <exception cref="ArgumentException">A field is null, breaks its limit, or holds what may not travel.</exception>
    public byte[] Encode(Message message) => writer.Write(message);

    /// <summary>Returns null for what is malformed, or from a later version. The message shares no memory with the data.</summary>
    public Message? Decode(ArraySegment<byte> data) => reader.Read(data);
}
