using System.Globalization;
using BattleSync.Wire;

namespace BattleSync.Tests.Wire;

/// <summary>The C# ends of wire_test.go. Input and output are lines of hex.</summary>
internal static class WirePeers
{
    private static readonly Codec Codec = new();

    /// <summary>Decodes each message, and encodes it again.</summary>
    [Peer]
    public static void WireRecode(string[] _) => Answer(data => Codec.Decode(new(data)) is { } message ? Hex(message) : "refused");

    /// <summary>Unpacks each batch, and encodes its events.</summary>
    [Peer]
    public static void WireUnpack(string[] _) => Answer(bits =>
    {
        List<Message> events = [];
        return (Batches.TryUnpack(new() { Bits = bits }, events) ? "events" : "refused") + string.Concat(events.Select(message => " " + Hex(message)));
    });

    /// <summary>Encodes as many random messages as its argument says.</summary>
    [Peer]
    public static void WireInvent(string[] args)
    {
        var messages = new RandomMessages(seed: 1);
        Console.Write(string.Concat(Enumerable.Range(0, int.Parse(args[0], CultureInfo.InvariantCulture)).Select(_ => Hex(messages.Next()) + "\n")));
    }

    /// <summary>Says what each MessagePack value is, if it is exactly one.</summary>
    [Peer]
    public static void WireReadValue(string[] _) => Answer(data =>
    {
        var reader = new MessagePackReader(new(data));
        return reader.TrySkip(Limits.MaxDepth) && reader.AtEnd ? ReadValues(data) : "refused";
    });

    /// <summary>Lists the characters of the basic plane that text may not hold.</summary>
    [Peer]
    public static void WireForbidden(string[] _) =>
        Console.Write(string.Concat(Enumerable.Range(0, 0x10000).Where(code => TextRules.IndexOfForbidden($"{(char)code}", allowTabs: false) == 0).Select(code => $"{code:x}\n")));

    private static string ReadValues(byte[] data)
    {
        List<string> words = [];
        for (var reader = new MessagePackReader(new(data)); !reader.AtEnd;)
        {
            Token token = reader.Read();
            words.Add(token.Kind switch
            {
                TokenKind.Bytes => "Bytes=" + string.Concat(reader.Content(token).Select(b => $"{b:x2}")),
                TokenKind.Integer => FormattableString.Invariant($"Number={token.Value}"),
                TokenKind.HugeInteger => FormattableString.Invariant($"Number={(ulong)token.Value}"),
                TokenKind.Nil or TokenKind.Extension => $"{token.Kind}",
                _ => $"{token.Kind}={token.Value:x}",
            });
        }
        return string.Join(" ", words);
    }

    private static string Hex(Message message) => Vectors.Hex(Codec.Encode(message));

    private static void Answer(Func<byte[], string> answer)
    {
        while (Console.ReadLine() is { } line)
        {
            Console.Write(answer(Vectors.Bytes(line)) + "\n");
        }
    }
}
