using System.Net;
using System.Text;
using BattleSync.Crypto;
using BattleSync.Transport;
using BattleSync.Ways;

namespace BattleSync.Tests.Transport;

internal static class WayTests
{
    [Test]
    private static void JoinStringsAreAsInTheVectors()
    {
        foreach (string[] line in Vectors.Read("joinstrings.txt"))
        {
            string text = Encoding.UTF8.GetString(Vectors.Bytes(line[0]));
            if (line[1] == "refused")
            {
                Check.That(Check.Throws<FormatException>(() => JoinString.Parse(text)).Message.Contains("copy"), text);
                continue;
            }
            var join = JoinString.Parse(text);
            Check.Same(line.Skip(1), [join.Fingerprint!, join.Key ?? "-", .. join.Ways.Select(way => $"{(way.IsRelay ? "relay" : "direct")},{way.Host.ToLowerInvariant()},{way.Port}")], text);
        }
    }

    [Test]
    private static void AnyWaysWithAGoodChecksumAreReadOrRefused()
    {
        var (dice, read) = (new Random(1), 0);
        for (int i = 0; i < 20_000; i++)
        {
            byte[] data = [.. Enumerable.Range(0, dice.Next(24)).Select(_ => (byte)dice.Next(dice.Next(3) switch { 0 => 256, 1 => 16, _ => 3 }))];
            var ways = WayList.Decode(Base32.Encode([.. data, .. Hashes.Sha256(data).Take(2)])) ?? [];
            Check.That(ways.TrueForAll(way => way.Port > 0 && way.Host.All(letter => letter is > ' ' and <= '~')));
            read += ways.Count;
        }
        Check.That(read > 100);
    }

    [Test]
    private static void NoReplyOfARelaysThrowsOrAddsMoreThanOneWay()
    {
        var relay = new IPEndPoint(IPAddress.Loopback, 9);
        using var socket = UdpSocket.ToReach([relay]);
        socket.Dispose(); // so that nothing is sent to the addresses in the replies
        var (finder, dice) = (new Wayfinder(socket, default) { Fingerprint = new('a', 24) }, new Random(1));
        finder.SetAddresses(0, isRelay: true, [relay]);
        for (int i = 0; i < 20_000; i++)
        {
            byte[] body = [.. Enumerable.Range(0, dice.Next(60)).Select(at => (byte)(at is 27 or 28 ? 255 : at is >= 16 and < 27 ? dice.Next(20) / 19 : dice.Next(256)))];
            finder.TakeReply([(byte)dice.Next(13), .. finder.Candidates[dice.Next(finder.Candidates.Count)].Id, .. body], TimeSpan.FromMilliseconds(i));
            Check.That(finder.Candidates.Count <= 2);
        }
        Check.Equal(Way.Punched, finder.Candidates[1].Way);
    }
}
