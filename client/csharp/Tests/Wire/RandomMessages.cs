using BattleSync.Wire;

namespace BattleSync.Tests.Wire;

/// <summary>Makes messages within the limits, with numbers of every width and many zeros. Small numbers make them name each other's subjects.</summary>
internal sealed class RandomMessages(int seed, bool smallNumbers = false)
{
    private static readonly string[] Letters = ["a", "Z", " ", "\u00e9", "\u2694", "\ufeff", "\ufffd", "\U0001f40e"];

    private readonly Random random = new(seed);

    public Message Next()
    {
        Message? message = null;
        while (message is null)
        {
            message = Messages.Create((uint)random.Next(256));
        }
        return (Message)Fill(message);
    }

    private object Fill(object record)
    {
        foreach (var field in record.GetType().GetFields().Where(_ => random.Next(4) > 0))
        {
            field.SetValue(record, Make(field.FieldType));
        }
        return record;
    }

    private object Make(Type type)
    {
        long bits = (((long)random.Next() << 33) ^ ((long)random.Next() << 2) ^ random.Next(4)) >> random.Next(64);
        bits = smallNumbers && type != typeof(bool) && random.Next(10) > 0 ? random.Next(8) >> random.Next(2) : bits;
        return Type.GetTypeCode(type) switch
        {
            TypeCode.Boolean => bits < 0,
            TypeCode.SByte => (sbyte)bits,
            TypeCode.Byte => (byte)bits,
            TypeCode.UInt16 => (ushort)bits,
            TypeCode.Int32 => (int)bits,
            TypeCode.UInt32 => (uint)bits,
            TypeCode.Int64 => bits,
            TypeCode.UInt64 => (ulong)bits,
            TypeCode.Double => bits / 7.0,
            TypeCode.String => string.Concat(Enumerable.Range(0, random.Next(smallNumbers ? 2 : 17)).Select(_ => Letters[random.Next(Letters.Length)])),
            _ => type.IsArray ? MakeArray(type.GetElementType()!) : Fill(Activator.CreateInstance(type)!),
        };
    }

    private Array MakeArray(Type item)
    {
        var items = Array.CreateInstance(item, random.Next(item == typeof(byte) ? Limits.MaxTokenBytes + 1 : 4));
        for (int i = 0; i < items.Length; i++)
        {
            items.SetValue(Make(item), i);
        }
        return items;
    }
}
