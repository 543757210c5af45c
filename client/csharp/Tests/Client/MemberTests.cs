using BattleSync.Tests.Game;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

internal static class MemberTests
{
    [Test]
    private static void WhoLeavesDuringABreakIsGoneForAGameThatIsStillLoading()
    {
        using var offline = new OfflineGame();
        offline.Tell(new W.Member { Id = OfflineGame.Self }, new W.Member { Id = 2 }, new W.Stage());
        Check.Same([OfflineGame.Self, 2u], offline.Scene.Members.Keys);
        offline.Scene.Interrupt();
        offline.Admit(entered: false);
        offline.Tell(new W.Member { Id = OfflineGame.Self }, new W.Stage());
        Check.Same([OfflineGame.Self], offline.Scene.Members.Keys);
    }
}
