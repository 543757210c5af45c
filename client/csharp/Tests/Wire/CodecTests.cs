using BattleSync.Wire;

namespace BattleSync.Tests.Wire;

internal static class CodecTests
{
    [Test]
    public static void ARefusalNamesTheFieldAndTheLimit()
    {
        var codec = new Codec();
        void Refused(Message message, string start)
        {
            string said = Check.Throws<ArgumentException>(() => codec.Encode(message)).Message;
            Check.That(said.StartsWith(start, StringComparison.Ordinal), $"saying '{start}' in '{said}'");
            Check.Equal("921307", Vectors.Hex(codec.Encode(new ChallengeEnded { By = 7 })), "the next message");
        }

        Refused(new Field { Agents = [new(), new() { Troop = new('\u00e9', 33) }] }, "Field.Agents[1].Troop has 66 bytes of UTF-8, above the limit of 64.");
        Refused(new Withdraw { Agents = new uint[Limits.MaxAgents + 1] }, "Withdraw.Agents has 8193 items, above the limit of 8192.");
        Refused(new Visuals { Data = new byte[Limits.MaxVisualsBytes + 1] }, "Visuals.Data has 16385 bytes, above the limit of 16384.");
        Refused(new Hello { Capabilities = ["a", "b\tc"] }, "Hello.Capabilities[1] has U+0009");
        Refused(new Command { Line = "a\tb\n" }, "Command.Line has U+000A");
        Refused(new Hello { Name = "a\u202eb" }, "Hello.Name has U+202E");
        Refused(new Hello { Name = "a\ud83d" }, "Hello.Name has U+D83D");
        Refused(new Hello { Name = "\udc0e\ud83d" }, "Hello.Name has U+DC0E");
        Refused(new BattleSync.Wire.Refusal { Value = double.NaN }, "Refusal.Value is not a finite number.");
        Refused(new Fielded { Holes = [new() { Limit = double.NegativeInfinity }] }, "Fielded.Holes[0].Limit is not a finite number.");
        Refused(new Hello { Name = null! }, "Hello.Name is null.");
        Refused(new Hello { Ticket = null! }, "Hello.Ticket is null.");
        Refused(new Hello { Capabilities = null! }, "Hello.Capabilities is null.");
        Refused(new Hello { Capabilities = [null!] }, "Hello.Capabilities[0] is null.");
        Refused(new Field { Agents = [null!] }, "Field.Agents[0] is null.");
        Refused(new Field { Agents = [new() { At = null! }] }, "Field.Agents[0].At is null.");
        Refused(new Field { Agents = [new() { Stance = null! }] }, "Field.Agents[0].Stance is null.");
        Check.Throws<ArgumentNullException>(() => codec.Encode(null!));
    }

    [Test]
    public static void WhatIsAtItsLimitTravels()
    {
        var codec = new Codec();
        var command = new Command { Line = new('x', Limits.MaxCommandBytes) };
        Check.Equal<Message?>(command, codec.Decode(new(codec.Encode(command))));
        var withdraw = new Withdraw { Agents = [.. Enumerable.Range(0, Limits.MaxAgents).Select(i => (uint)i)] };
        Check.Same(withdraw.Agents, ((Withdraw)codec.Decode(new(codec.Encode(withdraw)))!).Agents);
    }

    [Test]
    public static void LargeBadMessagesAreRefusedWithoutAllocating()
    {
        var codec = new Codec();
        byte[][] bad =
        [
            [0x92, 35, 0xdd, 0x7f, 0xff, 0xff, 0xff],
            [0x93, 34, 1, 0xc6, 0x7f, 0xff, 0xff, 0xff],
            [0x95, 31, 0, 0, 0, 0xdc, 0x20, 0x00],
            [0x92, 37, .. Enumerable.Repeat((byte)0x91, 500_000), 0],
            [0x92, 35, 0xdd, 0, 8, 0, 0, .. new byte[8 << 16]],
            [0x93, 34, 1, 0xc6, 0, 8, 0, 0, .. new byte[8 << 16]],
        ];
        Check.Equal(null, codec.Decode(default));
        foreach (byte[] data in bad)
        {
#if NET
            long before = GC.GetAllocatedBytesForCurrentThread();
#endif
            Check.Equal(null, codec.Decode(new(data)));
#if NET
            Check.That(GC.GetAllocatedBytesForCurrentThread() - before < 10_000, "allocating little");
#endif
        }
    }
}
