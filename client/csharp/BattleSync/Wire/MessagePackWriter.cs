using System.Text;

namespace BattleSync.Wire;

/// <summary>Writes the part of MessagePack that messages use, each value in its shortest form.</summary>
internal sealed class MessagePackWriter
{
    private const byte False = 0xc2, EmptyString = 0xa0, EmptyArray = 0x90;

    private byte[] buffer = new byte[256];

    /// <summary>The bytes written. Lowering it takes some back.</summary>
    public int Length { get; set; }

    public byte[] ToArray()
    {
        var copy = new byte[Length];
        Buffer.BlockCopy(buffer, 0, copy, 0, Length);
        return copy;
    }

    public void WriteBoolean(bool value) => Write(value ? 0xc3 : False);

    public void WriteInteger(long value)
    {
        switch (value)
        {
            case > uint.MaxValue: Write(0xcf, value, 8); break;
            case > ushort.MaxValue: Write(0xce, value, 4); break;
            case > byte.MaxValue: Write(0xcd, value, 2); break;
            case > sbyte.MaxValue: Write(0xcc, value, 1); break;
            case >= -32: Write((int)value); break;
            case >= sbyte.MinValue: Write(0xd0, value, 1); break;
            case >= short.MinValue: Write(0xd1, value, 2); break;
            case >= int.MinValue: Write(0xd2, value, 4); break;
            default: Write(0xd3, value, 8); break;
        }
    }

    public void WriteFloat(double value) => Write(0xcb, BitConverter.DoubleToInt64Bits(value), 8);

    public void WriteString(string value, int sizeBytes)
    {
        if (sizeBytes < 32)
        {
            Write(EmptyString | sizeBytes);
        }
        else
        {
            WriteLength(0xd9, sizeBytes);
        }
        Reserve(sizeBytes);
        Length += Encoding.UTF8.GetBytes(value, 0, value.Length, buffer, Length);
    }

    public void WriteBinary(byte[] value)
    {
        WriteLength(0xc4, value.Length);
        Reserve(value.Length);
        Buffer.BlockCopy(value, 0, buffer, Length, value.Length);
        Length += value.Length;
    }

    public void WriteArrayHead(int count)
    {
        switch (count)
        {
            case < 16: Write(EmptyArray | count); break;
            case <= ushort.MaxValue: Write(0xdc, count, 2); break;
            default: Write(0xdd, count, 4); break;
        }
    }

    /// <summary>Gives the last array, which was written as an empty one, its count. One above 15 moves the items along.</summary>
    public void RewriteArrayHead(int position, int count)
    {
        const int wideHeadBytes = 3;
        int itemsBytes = Length - position - 1;
        if (count >= 16)
        {
            Reserve(wideHeadBytes);
            Buffer.BlockCopy(buffer, position + 1, buffer, position + wideHeadBytes, itemsBytes);
        }
        Length = position;
        WriteArrayHead(count);
        Length += itemsBytes;
    }

    // The codes for a length of one, two and four bytes follow each other.
    private void WriteLength(int firstCode, int length)
    {
        int form = length <= byte.MaxValue ? 0 : length <= ushort.MaxValue ? 1 : 2;
        Write(firstCode + form, length, 1 << form);
    }

    private void Write(int code, long value = 0, int size = 0)
    {
        Reserve(1 + size);
        buffer[Length++] = (byte)code;
        while (size-- > 0)
        {
            buffer[Length++] = (byte)(value >> (8 * size));
        }
    }

    private void Reserve(int size)
    {
        if (size > buffer.Length - Length)
        {
            Array.Resize(ref buffer, Math.Max(2 * buffer.Length, Length + size));
        }
    }
}
