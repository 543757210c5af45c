using BattleSync.Wire;

namespace BattleSync.Tests.Wire;

internal static class MessageVectorTests
{
    [Test]
    public static void MessagesAreAsInTheVectors()
    {
        var codec = new Codec();
        foreach (string[] words in Vectors.Read("messages.txt"))
        {
            byte[] data = Vectors.Bytes(words[2]);
            byte[] surrounded = [0xc1, .. data, 0];
            Message? message = codec.Decode(new(surrounded, 1, data.Length));
            Array.Clear(surrounded, 0, surrounded.Length);
            if (words[0] is "skip" or "refuse")
            {
                Check.Equal(null, message, words[1]);
                continue;
            }
            FieldWords.Expect(words[1], words.Skip(3), message);
            Check.Equal(words[0] == "both", words[2] == Vectors.Hex(codec.Encode(message!)), $"whether {words[1]} encodes as {words[2]}");
            Check.That(Enumerable.Range(0, data.Length).All(size => codec.Decode(new(data, 0, size)) is null), $"refusing a short {words[1]}");
        }
    }

    [Test]
    public static void BatchesAreAsInTheVectors()
    {
        List<Message> events = [];
        int expected = 0;
        foreach (string[] words in Vectors.Read("batches.txt"))
        {
            if (words[0] is "batch" or "refuse")
            {
                Check.Equal(expected, events.Count, "the number of events");
                Check.Equal(words[0] == "batch", Batches.TryUnpack(new() { Bits = Vectors.Bytes(words.Last()) }, events), words[1]);
            }
            else
            {
                FieldWords.Expect(words[0], words.Skip(1), events[expected++]);
            }
        }
        Check.Equal(expected, events.Count, "the number of events");
    }
}
