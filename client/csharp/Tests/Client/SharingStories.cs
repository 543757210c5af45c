using System.IO;
using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

internal static class SharingStories
{
    [Peer]
    private static void ModsAreChecked(string[] joins) => Run(joins, async loop =>
    {
        BattleSyncClient With(string name, params GameModule[] modules)
        {
            var options = new ClientOptions { Name = name, Password = Password, GameVersion = "v1.3.15" };
            Array.ForEach(modules, options.Modules.Add);
            return loop.Make(options);
        }
        await With(string.Concat(Enumerable.Repeat("騎", 32)), new GameModule("Coop", "2")).ConnectAsync(loop.Join);
        await With("Bo", new GameModule("Coop", "2"), new GameModule("Minimap", "1", IsOptional: true)).ConnectAsync(loop.Join);
        await loop.Make(new ClientOptions { Password = Password, FitsAnyMods = true }).ConnectAsync(loop.Join);
        var refused = With("Cy", new GameModule("Coop", "1")).ConnectAsync(loop.Join);
        await Refused(Reasons.ModsDiffer, refused);
        Check.That(refused.Exception!.InnerException!.Message.EndsWith("騎: you have Coop 1 and need 2", StringComparison.Ordinal));
        await Refused(Reasons.TooLarge, With("Di", [.. Enumerable.Repeat(new GameModule(new string('x', 64), new string('1', 64)), 200)]).ConnectAsync(loop.Join));
    });

    [Peer]
    private static void ABurstOfLargeMessagesArrives(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (received, failures) = (Record<ModMessage>(heard => bo.MessageReceived += heard), Record<UndeliveredMessage>(heard => ira.MessageUndelivered += heard));
        int sent = 0;
        while (ira.Send("save", [.. Enumerable.Repeat((byte)sent, 16 << 10)]))
        {
            sent++;
        }
        Check.That(sent >= 30, "taking a burst of 30");
        await loop.Until(() => received.Count == sent);
        Check.Same(Enumerable.Range(0, sent), received.Select(message => (int)message.Payload[0]));
        ira.Send("save", [], Recipient.Player(new ClientId(99)), tag: 77);
        await loop.Until(() => failures.Count > 0);
        Check.Equal((77u, Reasons.NoSuchPlayer), (failures.Single().Tag, failures[0].Reason));
    });

    [Peer]
    private static void AFileGoesThroughABreakAndACrash(string[] joins) => Run(joins, async loop =>
    {
        string folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), Guid.NewGuid().ToString())).FullName;
        var (original, copy, data) = (Path.Combine(folder, "Zoë.sav"), Path.Combine(folder, "copy.sav"), new byte[(12 << 20) + 5]);
        new Random(1).NextBytes(data);
        File.WriteAllBytes(original, data);
        File.WriteAllText(copy, "an older save");
        var (ira, bo, deaf) = (await loop.Connect("Ira"), await loop.Connect("Bo", fragile: true), await loop.Connect("Cy"));
        var offers = Record<FileOffer>(heard => bo.FileOffered += heard);
        await Refused(Reasons.FileError, ira.SendFile(original + ".missing", [bo.Id]).Completion);

        var sending = ira.SendFile(original, [bo.Id]);
        await loop.Until(() => offers.Count == 1);
        var fetching = offers[0].Accept(copy);
        await loop.Until(() => fetching.BytesDone > 0);
        sending.Cancel();
        await Refused(Reasons.Cancelled, fetching.Completion);
        Check.Equal((2, "an older save"), (Directory.GetFiles(folder).Length, File.ReadAllText(copy)));

        sending = ira.SendFile(original, [bo.Id, deaf.Id]);
        await loop.Until(() => offers.Count == 2);
        Check.Equal(("Zoë.sav", "Ira", (long)data.Length), (offers[1].Name, offers[1].Sender, offers[1].SizeBytes));
        fetching = offers[1].Accept(copy);
        await loop.Until(() => fetching.Progress > 0.05);
        Ask("cut");
        await loop.Until(() => !bo.IsConnected);
        Ask("mend");
        await loop.Until(() => bo.IsConnected);
        Check.That(!fetching.Completion.IsCompleted, "being under way at the crash");
        Ask("crash");
        await fetching.Completion;
        await Refused(Reasons.Declined, sending.Completion);
        Check.That(File.ReadAllBytes(copy).SequenceEqual(data) && sending.GetFailures().Single().Key == deaf.Id && sending.Progress == 1 && offers.Count == 2);
        Directory.Delete(folder, recursive: true);
    });

    [Peer]
    private static void TheMapIsPublished(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo", fragile: true));
        var (clock, shown, count, speed) = (System.Diagnostics.Stopwatch.StartNew(), new List<MapParty>(), 2000, 3f);
        float wayMade = 0;
        MapParty At(int number) => new(number, new Point3(number / 3f + wayMade, number % 50, 0), Flags: 5);
        loop.Step = () =>
        {
            wayMade += speed * (float)clock.Elapsed.TotalSeconds;
            clock.Restart();
            ira.PublishMap(Enumerable.Range(0, count).Select(At));
            bo.SampleMap(shown);
        };
        bool Shows(float behind, float within) =>
            shown.Count == count && shown.All(party => party.Flags == 5 && party.Position.DistanceTo(At(party.Number).Position with { X = At(party.Number).Position.X - behind }) < within);
        Check.Throws<ArgumentException>(() => ira.PublishMap([new MapParty(4096, default)]));
        await loop.Until(() => Shows(behind: 0.6f * speed, within: 0.5f));
        Ask("cut");
        await loop.Until(() => !bo.IsConnected);
        (count, speed) = (1500, 0);
        Ask("mend");
        await loop.Until(() => Shows(behind: 0, within: 0.07f));
    });
}
